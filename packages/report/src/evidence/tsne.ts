// t-SNE (van der Maaten and Hinton, 2008). Each point spreads its attention over its neighbours, and points in
// the plane are moved until theirs is alike. This is the exact method, which suits a few hundred points, with
// scikit-learn's schedule. It is written here because a report must be the same for the same seed.
import { createRandom, meanOf, similarity, toArrays, unit, type Vector } from '@fewfold/core';

const STEPS = 600;
const EARLY = { steps: 200, exaggeration: 12 };

export function tsne(vectors: readonly Vector[], perplexity: number, seed: number): [number, number][] {
  const n = vectors.length;
  const random = createRandom(seed, 't-SNE');
  // As the control compares them. Lengths vary widely in a classifier's embeddings, and would hide its classes.
  const centre = meanOf(vectors);
  const directions = vectors.map((vector) => unit(vector, centre));
  const closeness = toArrays(similarity(directions, directions, { distance: 'squared-euclidean' }));
  const conditional = closeness.map((row, i) => neighbourhood(row, i, perplexity));
  const joint = conditional.map((row, i) => row.map((p, j) => (p + conditional[j][i]) / (2 * n)));
  const place = Float64Array.from({ length: 2 * n }, () => 1e-4 * random.normal()); // x, y, x, y, …
  const [velocity, gains] = [new Float64Array(2 * n), new Float64Array(2 * n).fill(1)];
  const rate = Math.min(50, n / 2);
  for (let step = 0; step < STEPS; step++) {
    const early = step < EARLY.steps;
    gradientAt(place, joint, early ? EARLY.exaggeration : 1).forEach((slope, k) => {
      gains[k] = slope * velocity[k] < 0 ? gains[k] + 0.2 : Math.max(0.01, gains[k] * 0.8);
      velocity[k] = (early ? 0.5 : 0.8) * velocity[k] - rate * gains[k] * slope;
      place[k] += velocity[k];
    });
  }
  return vectors.map((_, i) => [place[2 * i], place[2 * i + 1]]);
}

/** p(j | self) from negated squared distances. Bisection finds the Gaussian that gives this perplexity. */
export function neighbourhood(closeness: readonly number[], self: number, perplexity: number): number[] {
  const others = closeness.toSpliced(self, 1);
  const nearest = Math.max(...others);
  const range = nearest - Math.min(...others) || 1;
  let shares: number[] = [];
  for (let [low, high] = [-10, 40]; high - low > 1e-4; ) {
    const middle = (low + high) / 2;
    const precision = 2 ** middle / range;
    const weights = others.map((value) => Math.exp((value - nearest) * precision));
    const total = weights.reduce((sum, weight) => sum + weight);
    shares = weights.map((weight) => weight / total);
    const entropy = shares.reduce((sum, p) => (p > 0 ? sum - p * Math.log(p) : sum), 0);
    [low, high] = entropy > Math.log(perplexity) ? [middle, high] : [low, middle];
  }
  return shares.toSpliced(self, 0, 0);
}

/** Of the Kullback-Leibler divergence: 4 Σ (p − q) (yᵢ − yⱼ) / (1 + ‖yᵢ − yⱼ‖²). */
export function gradientAt(place: Float64Array, joint: readonly number[][], exaggeration: number) {
  const [pull, push] = [new Float64Array(place.length), new Float64Array(place.length)];
  let total = 0;
  for (let i = 0; i < place.length; i += 2) {
    const row = joint[i / 2];
    for (let j = 0; j < place.length; j += 2) {
      if (j === i) continue;
      const dx = place[i] - place[j];
      const dy = place[i + 1] - place[j + 1];
      const kernel = 1 / (1 + dx * dx + dy * dy);
      total += kernel;
      pull[i] += row[j >> 1] * kernel * dx;
      pull[i + 1] += row[j >> 1] * kernel * dy;
      push[i] += kernel * kernel * dx;
      push[i + 1] += kernel * kernel * dy;
    }
  }
  return pull.map((force, k) => 4 * (exaggeration * force - push[k] / total));
}
