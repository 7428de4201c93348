import type { Random } from '../numeric/random.js';

/**
 * `total` queries in shares drawn from a symmetric Dirichlet distribution (Veilleux et al., 2021). Each next query
 * goes to the class that is furthest below its share and still has `room`. A class may get none.
 */
export function dirichletCounts(
  concentration: number,
  total: number,
  room: readonly number[],
  random: Random,
): number[] {
  const logs = room.map(() => logGamma(concentration, random));
  const draws = logs.map((log) => Math.exp(log - Math.max(...logs)));
  const sum = draws.reduce((a, b) => a + b);
  const counts = draws.map((draw, label) => Math.min(room[label], Math.floor((total * draw) / sum)));
  for (let left = total - counts.reduce((a, b) => a + b); left > 0; left--) {
    const needs = counts.map((count, label) =>
      count < room[label] ? (total * draws[label]) / sum - count : Number.NEGATIVE_INFINITY,
    );
    counts[needs.indexOf(Math.max(...needs))]++;
  }
  return counts;
}

/** The logarithm of a Gamma draw (Marsaglia and Tsang, 2000), since one of a small shape underflows. */
function logGamma(shape: number, random: Random): number {
  if (shape < 1) return logGamma(shape + 1, random) + Math.log(1 - random.next()) / shape;
  const d = shape - 1 / 3;
  for (;;) {
    const x = random.normal();
    const v = (1 + x / Math.sqrt(9 * d)) ** 3;
    if (v > 0 && Math.log(1 - random.next()) < (x * x) / 2 + d * (1 - v + Math.log(v)))
      return Math.log(d * v);
  }
}
