// Whitening shrinks the directions in which some rows vary. With S = Σ row rowᵀ and a floor f, inner products become
// a · (S + f I)⁻¹ b, up to a constant. That needs no eigenvectors.
import {
  type GraphValue,
  type GraphWriter,
  type Matrix,
  matrix,
  rowsOf,
  type Vector,
} from '@fewfold/core/toolkit';
import { inverseFactor } from './cholesky.js';
import { columnsOf, dot, product } from './products.js';

/** The largest matrix that is factorised, which takes seconds. Beyond it, an even sample of the rows stands for all. */
const MOST_SIDE = 2048;

/** W, such that W a · W b is the whitened product. `floor` is in units of the mean eigenvalue of S. */
export function whitenerOf(rows: readonly Vector[], floor: number): Matrix {
  const columns = columnsOf(rows);
  return inverseFactor(product(columns, columns), floor * meanEigenvalue(rows));
}

function meanEigenvalue(rows: readonly Vector[]): number {
  return rows.reduce((sum, row) => sum + dot(row, row), 1e-12) / rows[0].length;
}

/**
 * Lengths and cosines after whitening, with a floor of 1. With fewer rows R than features, Woodbury's identity gives
 * the product as a · b − W R a · W R b, where W is only as large as the rows are many.
 */
export class Whitening {
  readonly #factors: (readonly Vector[])[];
  readonly #isDirect: boolean;

  constructor(all: readonly Vector[]) {
    const width = all[0].length;
    const every = width > MOST_SIDE ? Math.ceil(all.length / MOST_SIDE) : 1;
    const rows = all.filter((_, i) => i % every === 0);
    this.#isDirect = rows.length >= width;
    this.#factors = this.#isDirect
      ? [rowsOf(whitenerOf(rows, 1))]
      : [rows, rowsOf(inverseFactor(product(rows, rows), meanEigenvalue(rows)))];
  }

  measure(vectors: readonly Vector[]): { projected: readonly Vector[]; lengths: number[] } {
    const projected = this.#factors.reduce((left, factor) => rowsOf(product(left, factor)), vectors);
    const squares = projected.map((z, i) =>
      this.#isDirect ? dot(z, z) : dot(vectors[i], vectors[i]) - dot(z, z),
    );
    return { projected, lengths: squares.map((square) => Math.sqrt(Math.max(square, 1e-12))) };
  }

  /** Gives [queries, keys], as numbers or as a value of a graph. */
  cosinesTo(keys: readonly Vector[]) {
    const own = this.measure(keys);
    return {
      of: (queries: readonly Vector[]): Matrix => {
        const { projected, lengths } = this.measure(queries);
        const { data } = product(projected, own.projected);
        const plain = this.#isDirect ? undefined : product(queries, keys).data;
        return matrix(queries.length, keys.length, (row, col) => {
          const at = row * keys.length + col;
          return (plain ? plain[at] - data[at] : data[at]) / (lengths[row] * own.lengths[col]);
        });
      },
      inGraph: ({ node, similarity }: GraphWriter, queries: GraphValue): GraphValue => {
        const times = (left: GraphValue, right: readonly Vector[]) =>
          similarity(left, right, { distance: 'dot' });
        const squared = (rows: GraphValue) => node('ReduceSumSquare', [rows, [1]]);
        const projected = this.#factors.reduce(times, queries);
        const [products, squares] = this.#isDirect
          ? [times(projected, own.projected), squared(projected)]
          : [
              node('Sub', [times(queries, keys), times(projected, own.projected)]),
              node('Sub', [squared(queries), squared(projected)]),
            ];
        const lengths = node('Sqrt', [node('Max', [squares, 1e-12])]);
        return node('Div', [products, node('Mul', [lengths, Float32Array.from(own.lengths)])]);
      },
    };
  }
}
