import { readFile } from 'node:fs/promises';
import { type CsvRow, csvHeaders, decodeText, fileFault, InputError, unknownName } from '@fewfold/core';

export interface Csv {
  readonly delimiter: string;
  readonly header: readonly string[];
  /** The rows below the header, without the blank ones. */
  readonly rows: readonly CsvRow[];
}

/** The header is the widest early row that names the column `known`. */
export async function readCsv(path: string, known: string): Promise<Csv> {
  const candidates = csvHeaders(decodeText(await readBytes(path)));
  if (candidates.length === 0) throw new InputError('the file is empty.');
  const header = candidates.find(({ cells }) => columnsNamed(cells, known).length > 0);
  if (!header) {
    const widest = candidates.filter(({ delimiter }) => delimiter === candidates[0].delimiter);
    const names = widest.find(({ cells }) => cells.filter((cell) => /\p{L}/u.test(cell)).length > 1)?.cells;
    if (!names)
      throw new InputError(`no row names a column "${known}". Add a header row that names each column.`);
    throw new InputError(unknownName('column', known, names.filter(Boolean)));
  }
  return { delimiter: header.delimiter, header: header.cells, rows: header.rows() };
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
