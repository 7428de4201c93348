/** Row-major numbers: the value at (row, column) is `data[row * cols + column]`. */
export interface Matrix {
  readonly rows: number;
  readonly cols: number;
  readonly data: Float32Array;
}

/** One embedding, or one row of a matrix. */
export type Vector = Readonly<Float32Array>;

/** A new matrix of zeros, or of `value(row, column)`. */
export function matrix(rows: number, cols: number, value?: (row: number, col: number) => number): Matrix {
  const data = new Float32Array(rows * cols);
  if (value) {
    for (let row = 0; row < rows; row++) {
      for (let col = 0; col < cols; col++) data[row * cols + col] = value(row, col);
    }
  }
  return { rows, cols, data };
}

/** Matrices of these shapes, as views on one array that holds them end to end. By default that is a new one. */
export function matricesOf(
  shapes: readonly Omit<Matrix, 'data'>[],
  all: Float32Array = new Float32Array(shapes.reduce((sum, { rows, cols }) => sum + rows * cols, 0)),
): Matrix[] {
  let end = 0;
  return shapes.map(({ rows, cols }) => {
    end += rows * cols;
    return { rows, cols, data: all.subarray(end - rows * cols, end) };
  });
}

/** The rows of a matrix, as views on its data. */
export function rowsOf({ rows, cols, data }: Matrix): Float32Array[] {
  return Array.from({ length: rows }, (_, row) => data.subarray(row * cols, (row + 1) * cols));
}

/** For callers in JavaScript, to whom a matrix and its rows look alike. */
export function requireRows(vectors: readonly Vector[]): void {
  if ('cols' in vectors)
    throw new TypeError('a list of vectors is needed, and not a Matrix. Pass rowsOf(matrix).');
}

/** Copies vectors of one length into a matrix. */
export function stack(vectors: readonly Vector[], cols: number = vectors[0]?.length ?? 0): Matrix {
  const result = matrix(vectors.length, cols);
  for (let row = 0; row < vectors.length; row++) result.data.set(vectors[row], row * cols);
  return result;
}

/** Copies vectors of any lengths, end to end. */
export function concatenate(vectors: readonly Vector[]): Float32Array {
  const all = new Float32Array(vectors.reduce((sum, { length }) => sum + length, 0));
  let used = 0;
  for (const vector of vectors) {
    all.set(vector, used);
    used += vector.length;
  }
  return all;
}

/** Copies matrices of one width, each below the last. */
export function joinRows(parts: readonly Matrix[]): Matrix {
  const rows = parts.reduce((sum, part) => sum + part.rows, 0);
  return { rows, cols: parts[0].cols, data: concatenate(parts.map(({ data }) => data)) };
}

/** The number of values in a tensor. */
export function sizeOfShape(shape: readonly number[]): number {
  return shape.reduce((product, size) => product * size, 1);
}

export function toArrays(scores: Matrix): number[][] {
  return rowsOf(scores).map((row) => Array.from(row));
}

/** The column of a row's largest value. The first wins a tie. */
export function argmax({ cols, data }: Matrix, row: number): number {
  const start = row * cols;
  let best = 0;
  // Which is larger cannot be predicted, so there is no branch on it.
  for (let col = 1; col < cols; col++) best += (col - best) * +(data[start + col] > data[start + best]);
  return best;
}

export function softmaxRows({ rows, cols, data }: Matrix): Matrix {
  const result = matrix(rows, cols);
  for (let start = 0; start < data.length; start += cols) {
    const end = start + cols;
    let top = data[start];
    for (let i = start + 1; i < end; i++) if (data[i] > top) top = data[i];
    let total = 0;
    for (let i = start; i < end; i++) {
      result.data[i] = Math.exp(data[i] - top);
      total += result.data[i];
    }
    for (let i = start; i < end; i++) result.data[i] /= total;
  }
  return result;
}
