import {
  byClass,
  type Matrix,
  matrix,
  rowsOf,
  type SupportSet,
  similarity,
  softmaxRows,
  type Vector,
} from '@fewfold/core/toolkit';

/**
 * Multinomial logistic regression with no intercept, by Nesterov's method. It minimises
 * Σ_i share_i · crossEntropy_i + penalty/2 · ‖W‖², where the shares give every class the same total weight.
 * Returns one row of weights per class.
 */
export function fitLogistic(
  rows: readonly Vector[],
  support: Pick<SupportSet, 'labels' | 'way'>,
  penalty: number,
): Vector[] {
  const { labels, way } = support;
  const sizes = byClass(rows, support).map(({ length }) => length);
  const shares = labels.map((label) => rows.length / (way * sizes[label]));
  const columns = rowsOf(matrix(rows[0].length, rows.length, (feature, row) => rows[row][feature]));
  const combine = (mixes: Matrix): Matrix => product(rowsOf(mixes), columns); // [k, rows] → [k, features]

  // W is always a mix of the rows. With fewer rows than features, the same steps are cheaper taken on that mix.
  const isDual = rows.length < columns.length;
  const design = isDual ? rowsOf(product(rows, rows)) : rows;
  const toParameters = (residuals: Matrix): Matrix => (isDual ? residuals : combine(residuals));

  const curvature = penalty + 0.55 * largestEigenvalue(rows, shares, combine);
  const root = Math.sqrt(curvature / penalty);
  const momentum = (root - 1) / (root + 1);
  const here = matrix(way, design[0].length);
  const ahead = matrix(way, design[0].length);
  // The error shrinks by a factor of e every `root` steps.
  for (let step = 0; step < 10 * root; step++) {
    const { data } = softmaxRows(product(design, rowsOf(ahead)));
    const residuals = matrix(
      way,
      rows.length,
      (c, i) => shares[i] * (data[i * way + c] - Number(labels[i] === c)),
    );
    const gradient = toParameters(residuals).data;
    for (let i = 0; i < gradient.length; i++) {
      const next = ahead.data[i] - (gradient[i] + penalty * ahead.data[i]) / curvature;
      ahead.data[i] = next + momentum * (next - here.data[i]);
      here.data[i] = next;
    }
  }
  return rowsOf(isDual ? combine(here) : here);
}

function product(left: readonly Vector[], right: readonly Vector[]): Matrix {
  return similarity(left, right, { distance: 'dot' });
}

/** Of Σ_i share_i · row_i row_iᵀ, by power iteration. The cross-entropy's curvature is at most half of it. */
function largestEigenvalue(
  rows: readonly Vector[],
  shares: readonly number[],
  combine: (mixes: Matrix) => Matrix,
): number {
  let direction = rows[0].map((_, i) => Math.sin(1 + i * i));
  let length = 0;
  for (let step = 0; step < 12; step++) {
    const along = product([direction], rows);
    const image = combine({ ...along, data: along.data.map((value, i) => value * shares[i]) }).data;
    length = Math.sqrt(product([image], [image]).data[0]);
    direction = image.map((value) => value / (length || 1));
  }
  return length;
}
