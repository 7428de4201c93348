import type { Matrix } from '@fewfold/core/toolkit';

/** The lower triangle W with W (gram + ridge · I) Wᵀ = I: the inverse of Cholesky's factor. */
export function inverseFactor({ rows: size, data }: Matrix, ridge: number): Matrix {
  const gram = new Float64Array(data);
  for (let i = 0; i < size; i++) gram[i * size + i] += ridge;
  return { rows: size, cols: size, data: new Float32Array(inverseOfLower(cholesky(gram, size), size)) };
}

/** In place. Only the lower triangle is read and written. */
function cholesky(a: Float64Array, size: number): Float64Array {
  for (let first = 0; first < size; first += 4) {
    const done = first + 4 <= size ? first : 0;
    for (let j = 0; j < done; j++) fourEntries(a, size, first, j);
    for (let i = first; i < Math.min(size, first + 4); i++) {
      for (let j = done; j <= i; j++) {
        let rest = a[i * size + j];
        for (let k = 0; k < j; k++) rest -= a[i * size + k] * a[j * size + k];
        a[i * size + j] = i === j ? Math.sqrt(rest) : rest / a[j * size + j];
      }
    }
  }
  return a;
}

/** Column j of the factor in four rows at once, since each sum has to wait for its last subtraction. */
function fourEntries(a: Float64Array, size: number, first: number, j: number): void {
  const p = first * size;
  const q = p + size;
  const r = q + size;
  const s = r + size;
  let restP = a[p + j];
  let restQ = a[q + j];
  let restR = a[r + j];
  let restS = a[s + j];
  for (let k = 0, row = j * size; k < j; k++) {
    const shared = a[row + k];
    restP -= a[p + k] * shared;
    restQ -= a[q + k] * shared;
    restR -= a[r + k] * shared;
    restS -= a[s + k] * shared;
  }
  const diagonal = a[j * size + j];
  a[p + j] = restP / diagonal;
  a[q + j] = restQ / diagonal;
  a[r + j] = restR / diagonal;
  a[s + j] = restS / diagonal;
}

function inverseOfLower(lower: Float64Array, size: number): Float64Array {
  const inverse = new Float64Array(size * size);
  for (let i = 0; i < size; i++) {
    const row = i * size;
    inverse[row + i] = 1;
    let k = 0;
    // Four earlier rows in one pass over this one.
    for (; k + 4 <= i; k += 4) {
      const [a, b, c, d] = [lower[row + k], lower[row + k + 1], lower[row + k + 2], lower[row + k + 3]];
      for (let j = 0, at = k * size; j < k + 4; j++, at++) {
        const half = inverse[row + j] - a * inverse[at] - b * inverse[at + size];
        inverse[row + j] = half - c * inverse[at + 2 * size] - d * inverse[at + 3 * size];
      }
    }
    for (; k < i; k++)
      for (let j = 0; j <= k; j++) inverse[row + j] -= lower[row + k] * inverse[k * size + j];
    for (let j = 0; j <= i; j++) inverse[row + j] /= lower[row + i];
  }
  return inverse;
}
