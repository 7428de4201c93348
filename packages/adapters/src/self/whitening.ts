import { type Matrix, matrix, rowsOf, similarity, type Vector } from '@fewfold/core/toolkit';

/**
 * W, such that W (Σ + floor · mean variance · I) Wᵀ = I for the covariance Σ of these residuals. Any such W gives
 * the same cosines, so it is the inverse of Cholesky's factor, which costs far less than eigenvectors.
 */
export function whitenerOf(residuals: readonly Vector[], floor: number): Matrix {
  const size = residuals[0].length;
  const columns = rowsOf(matrix(size, residuals.length, (feature, row) => residuals[row][feature]));
  const scatter = Float64Array.from(similarity(columns, columns, { distance: 'dot' }).data);
  let trace = 0;
  for (let i = 0; i < size; i++) trace += scatter[i * size + i];
  for (let i = 0; i < size; i++) scatter[i * size + i] += (floor * trace) / size || 1;
  return { rows: size, cols: size, data: new Float32Array(inverseOfLower(cholesky(scatter, size), size)) };
}

/** In place. Only the lower triangle is read and written. */
function cholesky(a: Float64Array, size: number): Float64Array {
  for (let i = 0; i < size; i++) {
    for (let j = 0; j <= i; j++) {
      let rest = a[i * size + j];
      for (let k = 0; k < j; k++) rest -= a[i * size + k] * a[j * size + k];
      a[i * size + j] = i === j ? Math.sqrt(rest) : rest / a[j * size + j];
    }
  }
  return a;
}

function inverseOfLower(lower: Float64Array, size: number): Float64Array {
  const inverse = new Float64Array(size * size);
  for (let i = 0; i < size; i++) {
    const row = i * size;
    inverse[row + i] = 1;
    for (let k = 0; k < i; k++) {
      const factor = lower[row + k];
      for (let j = 0; j <= k; j++) inverse[row + j] -= factor * inverse[k * size + j];
    }
    for (let j = 0; j <= i; j++) inverse[row + j] /= lower[row + i];
  }
  return inverse;
}
