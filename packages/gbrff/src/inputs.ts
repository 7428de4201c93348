import { InputError, type Matrix, matrix } from '@fewfold/core/toolkit';

export type Label = string | number;

/** A matrix, or one array of numbers per row. */
export type Rows = Matrix | readonly ArrayLike<number>[];

/** Rows, and the class of each as its place in `classes`. */
export interface Examples {
  readonly rows: Matrix;
  readonly labels: readonly number[];
  readonly classes: readonly Label[];
}

/** Checks that every value is a finite float32, and that each row has `width` of them where that is given. */
export function matrixOf(rows: Rows, width?: number): Matrix {
  const result = isList(rows) ? fromList(rows, width) : rows;
  if (!(result?.data instanceof Float32Array) || result.data.length !== result.rows * result.cols) {
    throw new InputError(
      'rows must be arrays of numbers, or { rows, cols, data } with rows × cols float32 values.',
    );
  }
  const { cols, data } = result;
  if (width !== undefined && cols !== width) {
    throw new InputError(`the model was fitted on ${width} features, and these rows have ${cols}.`);
  }
  for (let i = 0; i < data.length; i++) {
    if (!Number.isFinite(data[i])) {
      throw new InputError(
        `rows[${Math.floor(i / cols)}][${i % cols}] is not a finite number within ±3e38. Fill it in, or drop the row.`,
      );
    }
  }
  return result;
}

function isList(rows: Rows): rows is readonly ArrayLike<number>[] {
  return Array.isArray(rows);
}

function fromList(rows: readonly ArrayLike<number>[], width = rows[0]?.length ?? 0): Matrix {
  const odd = rows.findIndex((row) => row?.length !== width);
  if (odd >= 0)
    throw new InputError(`rows[${odd}] must be an array of ${width || 'some'} numbers, one per feature.`);
  return matrix(rows.length, width, (row, col) =>
    typeof rows[row][col] === 'number' ? rows[row][col] : Number.NaN,
  );
}

/** Numbers the classes in sorted order. */
export function examplesOf(input: Rows, labels: ArrayLike<Label>): Examples {
  const rows = matrixOf(input);
  if (labels.length !== rows.rows) {
    throw new InputError(`there are ${rows.rows} rows and ${labels.length} labels. Give one label per row.`);
  }
  const list = Array.from(labels);
  const kind = typeof list[0] === 'string' ? (label: Label) => typeof label === 'string' : Number.isFinite;
  const odd = list.findIndex((label) => !kind(label));
  if (odd >= 0)
    throw new InputError(`labels[${odd}] is ${list[odd]}. Labels must be all strings or all numbers.`);
  const classes = [...new Set(list)].sort((a, b) => (a < b ? -1 : 1));
  if (classes.length < 2)
    throw new InputError(`fitting needs two classes or more, and the labels hold ${classes.length}.`);
  if (rows.cols === 0) throw new InputError('the rows are empty. Fitting needs one feature or more.');
  const numbers = new Map(classes.map((name, index) => [name, index]));
  return { rows, labels: list.map((label) => numbers.get(label) ?? 0), classes };
}
