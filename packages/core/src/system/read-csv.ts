// CSV as spreadsheets save it: any common separator, a title above the header, blank rows.
import { createRequire } from 'node:module';
import type * as CsvParse from 'csv-parse/sync';
import { InputError, messageOf } from '../errors.js';
import { withoutEscapes } from './csv.js';

const DELIMITERS = [',', ';', '\t', '|'];
/** How far down a header is looked for. */
const MOST_TITLE_LINES = 50;

/** A row's trimmed cells, and its number as a spreadsheet shows it. */
export interface CsvRow {
  readonly number: number;
  readonly cells: readonly string[];
}

/** One way to read a file: an early row as its header, under one separator. */
export interface CsvHeader extends CsvRow {
  readonly delimiter: string;
  /** The rows below, without the blank ones. */
  rows(): CsvRow[];
}

/** Every early row that could be the header, the widest first. Take the first that has the columns you need. */
export function csvHeaders(text: string): CsvHeader[] {
  const bytes = Buffer.from(text.normalize().replace(/\r\n?/g, '\n'));
  const headers: CsvHeader[] = [];
  // Each line is tried as the start of the file, so that no quote in a title can spoil what follows.
  for (let number = 1, start = 0; number <= MOST_TITLE_LINES && start < bytes.length; number++) {
    const table = bytes.subarray(start);
    for (const delimiter of DELIMITERS) {
      const [cells] = parse(table, delimiter, { to: 1, skip_records_with_error: true });
      const rows = () =>
        parse(table, delimiter)
          .map((cells, i) => ({ number: number + i, cells }))
          .filter(({ cells }, i) => i > 0 && cells.some(Boolean));
      if (cells?.some(Boolean)) headers.push({ number, cells, delimiter, rows });
    }
    start = bytes.indexOf('\n', start) + 1 || bytes.length;
  }
  return headers.sort((a, b) => b.cells.filter(Boolean).length - a.cells.filter(Boolean).length);
}

function parse(bytes: Buffer, delimiter: string, options?: CsvParse.Options): string[][] {
  const library: typeof CsvParse = createRequire(import.meta.url)('csv-parse/sync');
  const lenient = { relax_column_count: true, relax_quotes: true, ltrim: delimiter !== '\t' };
  try {
    // A space after a closing quote makes the parser leave the quotes in.
    const clean = (cell: string) => withoutEscapes(cell.replace(/^"(.*)"\s+$/s, '$1').trim());
    return library.parse(bytes, { delimiter, ...lenient, ...options }).map((cells) => cells.map(clean));
  } catch (cause) {
    throw new InputError(`this is not valid CSV (${messageOf(cause)}). Save it again as CSV.`, { cause });
  }
}
