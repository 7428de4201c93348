import { type CsvRow, InputError, type Matrix, matrix, unknownName } from '@fewfold/core';
import { type Csv, columnsNamed, readCsv } from './csv-file.js';
import { type DecimalMark, markOf, parseNumber } from './numbers.js';

/** Differences of two such values still fit in float32. */
const LARGEST = 1e37;

export interface TableLayout {
  /** The column that holds each row's class. */
  readonly label: string;
  /** Columns that are not features, such as ids. */
  readonly ignore?: readonly string[];
  /** Needed only where no number shows which mark the file uses. */
  readonly decimal?: DecimalMark;
}

export interface Table {
  /** Each feature less its first value, so that float32 keeps the differences between timestamps and the like. */
  readonly features: Matrix;
  readonly labels: readonly string[];
  /** Each row's number as a spreadsheet shows it. */
  readonly rowNumbers: readonly number[];
}

/** Reads numeric features and one label per row. Nothing is guessed or filled in: a bad cell is an error. */
export async function readTable(
  path: string,
  layout: TableLayout,
  warn: (message: string) => void,
): Promise<Table> {
  if (![undefined, '.', ','].includes(layout.decimal)) {
    throw new InputError(`the decimal mark must be "." or ",", not "${layout.decimal}".`);
  }
  const csv = await readCsv(path, layout.label);
  if (csv.rows.length === 0) throw new InputError('there are no rows below the header.');
  const [label, twin] = columnsNamed(csv.header, layout.label);
  if (twin !== undefined) throw new InputError(`two columns are named "${layout.label}". Rename one.`);
  const columns = featureColumns(csv, label, layout.ignore ?? [], warn);
  const mark = layout.decimal ?? decimalMark(csv, columns);
  const valueAt = (row: CsvRow, col: number): number => {
    const cell = row.cells[col];
    if (!cell) throw new InputError(`${place(csv, row, col)} is empty. Fill it in, or delete the row.`);
    const value = parseNumber(cell, mark);
    if (Math.abs(value) <= LARGEST) return value;
    throw new InputError(`${place(csv, row, col)}: ${JSON.stringify(cell)} ${faultOf(cell, mark)}`);
  };
  const origin = columns.map((col) => valueAt(csv.rows[0], col));
  return {
    features: matrix(
      csv.rows.length,
      columns.length,
      (row, i) => valueAt(csv.rows[row], columns[i]) - origin[i],
    ),
    labels: csv.rows.map((row) => {
      if (row.cells[label]) return row.cells[label];
      throw new InputError(`${place(csv, row, label)} is empty. Give the row's class, or delete the row.`);
    }),
    rowNumbers: csv.rows.map(({ number }) => number),
  };
}

function featureColumns(
  csv: Csv,
  label: number,
  ignore: readonly string[],
  warn: (message: string) => void,
): number[] {
  const { header, rows } = csv;
  const width = header.findLastIndex(Boolean) + 1;
  const long = rows.find(({ cells }) => cells.findLastIndex(Boolean) >= width);
  if (long) {
    throw new InputError(
      `row ${long.number} has more cells than the header has names (${width}). ` +
        'Name every column, and put quotes around a cell that holds the separator.',
    );
  }
  const ignored = ignore.flatMap((name) => {
    const found = columnsNamed(header, name);
    if (found.length === 0) throw new InputError(unknownName('column', name, header.filter(Boolean)));
    return found;
  });
  // An unnamed column is nearly always a saved index, and the index of a sorted table gives the class away.
  for (let col = 0; col < width; col++) {
    if (!header[col] && rows.some(({ cells }) => cells[col]))
      warn(`column ${col + 1} has no name, and is left out.`);
  }
  const columns = header.flatMap((name, col) =>
    name && col !== label && !ignored.includes(col) ? [col] : [],
  );
  if (columns.length === 0) throw new InputError(`there is no feature column beside "${header[label]}".`);
  return columns;
}

/** The first number that can be read in only one way settles it for the file. */
function decimalMark(csv: Csv, columns: readonly number[]): DecimalMark {
  let doubt: string | undefined;
  for (const row of csv.rows) {
    for (const col of columns) {
      const cell = row.cells[col] ?? '';
      const mark = markOf(cell);
      if (mark === '.' || mark === ',') return mark;
      // Nobody who separates cells by commas writes 1.234 for a thousand.
      if (mark && (csv.delimiter !== ',' || cell.includes(','))) {
        doubt ??= `${place(csv, row, col)}: "${cell}" may be ${parseNumber(cell, '.')} or ${parseNumber(cell, ',')}.`;
      }
    }
  }
  if (doubt) throw new InputError(`${doubt} Name the decimal mark: --decimal . or --decimal ,`);
  return '.';
}

function faultOf(cell: string, mark: DecimalMark): string {
  if (!Number.isNaN(parseNumber(cell, mark))) return `is beyond ±${LARGEST}. Rescale the column.`;
  if (markOf(cell)) return `does not have the decimal mark "${mark}". Use one mark throughout the file.`;
  return 'is not a number. Correct it, or leave the column out with --ignore.';
}

function place({ header }: Csv, row: CsvRow, col: number): string {
  return `row ${row.number}, column ${JSON.stringify(header[col])}`;
}
