import { createRandom, matrix, meanOf, rowsOf, unit, type Vector } from '@fewfold/core';
import { columnsOf, dot, minus, product } from '@fewfold/methods';

/** The whole width chose and named photos no better. */
const COMPONENTS = 128;

/** Onto the sample's leading principal components, found by subspace iteration (Halko et al., 2011). */
export function projectionOf(sample: readonly Vector[]): (vectors: readonly Vector[]) => Vector[] {
  const centre = meanOf(sample);
  const centred = (vectors: readonly Vector[]) => vectors.map((vector) => minus(vector, centre));
  if (centre.length <= COMPONENTS) return centred;
  const rows = centred(sample);
  const columns = columnsOf(rows);
  const random = createRandom(0, 'pile/components');
  let basis: Vector[] = rowsOf(matrix(COMPONENTS, centre.length, () => random.normal()));
  for (let step = 0; step < 3; step++)
    basis = orthonormal(rowsOf(product(rowsOf(product(basis, rows)), columns)));
  return (vectors) => rowsOf(product(centred(vectors), basis));
}

/** Gram-Schmidt. Past the rank of a small sample, what is left is rounding, and becomes zero. */
function orthonormal(vectors: readonly Vector[]): Vector[] {
  const basis: Vector[] = [];
  for (const vector of vectors) {
    const rest = unit(vector);
    for (const axis of basis) {
      const along = dot(rest, axis);
      for (let i = 0; i < rest.length; i++) rest[i] -= along * axis[i];
    }
    basis.push(Math.hypot(...rest) > 1e-5 ? unit(rest) : rest.fill(0));
  }
  return basis;
}
