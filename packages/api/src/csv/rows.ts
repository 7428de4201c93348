import { readFile } from 'node:fs/promises';
import { decodeSpreadsheet, fileFault, InputError, messageOf, unknownName } from '@fewfold/core';

const DELIMITERS = [',', ';', '\t', '|'];
/** How far down a header is looked for. */
const PREAMBLE = 50;

/** A row's trimmed cells, and its number as a spreadsheet shows it. */
export interface CsvRow {
  readonly number: number;
  readonly cells: readonly string[];
}

export interface Csv {
  readonly delimiter: string;
  readonly header: readonly string[];
  /** The rows below the header, without the blank ones. */
  readonly rows: readonly CsvRow[];
}

/** Reads a CSV file as spreadsheets save it. The header is the widest early row that names the column `known`. */
export async function readCsv(path: string, known: string): Promise<Csv> {
  const { parse } = await import('csv-parse/sync');
  const text = decode(await readBytes(path))
    .normalize()
    .replace(/\r\n?/g, '\n');
  const rowsOf = (delimiter: string, options: object): CsvRow[] =>
    parse(text, {
      delimiter,
      relax_column_count: true,
      relax_quotes: true,
      ltrim: delimiter !== '\t',
      ...options,
    })
      .map((cells, index) => ({ number: index + 1, cells: cells.map((cell) => cell.trim()) }))
      .filter(({ cells }) => cells.some(Boolean));

  const candidates = DELIMITERS.flatMap((delimiter) =>
    rowsOf(delimiter, { to: PREAMBLE, skip_records_with_error: true }).map((row) => ({ ...row, delimiter })),
  ).sort((a, b) => b.cells.filter(Boolean).length - a.cells.filter(Boolean).length);
  if (candidates.length === 0) throw new InputError('the file is empty.');
  const header = candidates.find(({ cells }) => columnsNamed(cells, known).length > 0);
  if (!header) {
    const widest = candidates.filter(({ delimiter }) => delimiter === candidates[0].delimiter);
    const names = widest.find(({ cells }) => cells.filter((cell) => /\p{L}/u.test(cell)).length > 1)?.cells;
    if (!names)
      throw new InputError(`no row names a column "${known}". Add a header row that names each column.`);
    throw new InputError(unknownName('column', known, names.filter(Boolean)));
  }
  try {
    const rows = rowsOf(header.delimiter, {}).filter(({ number }) => number > header.number);
    return { delimiter: header.delimiter, header: header.cells, rows };
  } catch (cause) {
    throw new InputError(`this is not valid CSV (${messageOf(cause)}). Save it again as CSV.`, { cause });
  }
}

/** The columns with exactly this name, or else those that have it in another letter case. */
export function columnsNamed(header: readonly string[], name: string): number[] {
  const matching = (fold: (text: string) => string) =>
    header.flatMap((cell, col) => (fold(cell) === fold(name.trim().normalize()) ? [col] : []));
  const exact = matching((text) => text);
  return exact.length > 0 ? exact : matching((text) => text.toLowerCase());
}

async function readBytes(path: string): Promise<Buffer> {
  const bytes = await readFile(path).catch((cause) => {
    throw new InputError(`${fileFault(cause)}. Give the path of a CSV file.`, { cause });
  });
  if (['504b0304', 'd0cf11e0'].includes(bytes.toString('hex', 0, 4))) {
    throw new InputError('this is a workbook or an archive. Save the sheet as CSV.');
  }
  return bytes;
}

/** UTF-16 with no mark shows in its zero bytes. */
function decode(bytes: Buffer): string {
  if (bytes[1] === 0) return decodeSpreadsheet(bytes, 'utf-16le');
  return decodeSpreadsheet(bytes, bytes[0] === 0 ? 'utf-16be' : 'utf-8');
}
