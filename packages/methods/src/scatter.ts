import { type GraphValue, type GraphWriter, type Matrix, rowsOf, type Vector } from '@fewfold/core/toolkit';
import { columnsOf, dot, product } from './products.js';

/** The largest matrix that is inverted, which takes seconds. Beyond it, an even sample of the rows stands for all. */
const MOST_SIDE = 2048;

export interface Metric {
  (vectors: readonly Vector[]): Vector[];
  toGraph(graph: GraphWriter, vectors: GraphValue): GraphValue;
}

/**
 * Multiplies vectors by (I + S / f)⁻¹, where S = Σ row rowᵀ and the floor f is its mean eigenvalue. As a metric, that
 * scales each of the rows' singular directions by √(f / (s² + f)), and it needs no decomposition.
 */
export function inverseScatter(all: readonly Vector[]): Metric {
  const width = all[0].length;
  const every = width > MOST_SIDE ? Math.ceil(all.length / MOST_SIDE) : 1;
  const rows = all.filter((_, i) => i % every === 0);
  const floor = rows.reduce((sum, row) => sum + dot(row, row), 1e-12) / width;
  const columns = columnsOf(rows);
  const isDirect = rows.length >= width;
  // Else Woodbury's identity, for a matrix as small as the rows R are few:  I − Rᵀ (I + R Rᵀ / f)⁻¹ R / f.
  const factors = isDirect
    ? [inverseAboveFloor(product(columns, columns), floor)]
    : [rows, inverseAboveFloor(product(rows, rows), floor), columns];
  const apply = (vectors: readonly Vector[]): Vector[] =>
    factors
      .reduce((left, factor) => rowsOf(product(left, factor)), [...vectors])
      .map((part: Float32Array, row) => {
        if (!isDirect) for (let i = 0; i < width; i++) part[i] = vectors[row][i] - part[i] / floor;
        return part;
      });
  const toGraph: Metric['toGraph'] = ({ node, similarity }, vectors) => {
    const part = factors.reduce((left, factor) => similarity(left, factor, { distance: 'dot' }), vectors);
    return isDirect ? part : node('Sub', [vectors, node('Div', [part, floor])]);
  };
  return Object.assign(apply, { toGraph });
}

/** (I + gram / floor)⁻¹, by sweeping the lower half (Goodnight, 1979). No pivot is below 1, so none is sought. */
function inverseAboveFloor({ rows: size, data }: Matrix, floor: number): Vector[] {
  const a = new Float64Array(data);
  for (let i = 0; i < a.length; i++) a[i] = a[i] / floor + (i % (size + 1) === 0 ? 1 : 0);
  const at = (i: number, j: number): number => (i > j ? i * size + j : j * size + i);
  const column = new Float64Array(size);
  for (let k = 0; k < size; k++) {
    for (let i = 0; i < size; i++) column[i] = a[at(i, k)];
    for (let i = 0; i < size; i++) {
      const factor = column[i] / column[k];
      for (let j = 0, start = i * size; j <= i; j++) a[start + j] -= factor * column[j];
    }
    for (let i = 0; i < size; i++) a[at(i, k)] = column[i] / column[k];
    a[at(k, k)] = -1 / column[k];
  }
  return Array.from({ length: size }, (_, i) => new Float32Array(size).map((_, j) => -a[at(i, j)]));
}
