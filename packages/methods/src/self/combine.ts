// From the ingredients' scores to one: a weighted sum, or a pair classifier that takes them and that sum as features.
import {
  type BinaryClassifier,
  type BinaryLearner,
  logitsOf,
  type Matrix,
  matrix,
  rowsOf,
  type ScorerContext,
  stack,
} from '@fewfold/core/toolkit';
import type { HeldOut } from './held-out.js';

const TRAINING_PAIRS = 12_800;

export function weightedSum(scores: readonly Matrix[], weights: readonly number[]): Matrix {
  const sum = matrix(scores[0].rows, scores[0].cols);
  scores.forEach(({ data }, k) => {
    for (let i = 0; i < data.length; i++) sum.data[i] += weights[k] * data[i];
  });
  return sum;
}

/** Each row less its mean: only the differences between classes matter. */
export function centred({ rows, cols, data }: Matrix): Matrix {
  const result = matrix(rows, cols);
  for (let start = 0; start < data.length; start += cols) {
    let sum = 0;
    for (let i = start; i < start + cols; i++) sum += data[i];
    for (let i = start; i < start + cols; i++) result.data[i] = data[i] - sum / cols;
  }
  return result;
}

/** A pair classifier that takes the ingredients' scores as its features. `scale` multiplies its log-odds. */
export interface Stacker {
  readonly classifier: BinaryClassifier;
  readonly scale: number;
}

export async function combine(
  scores: readonly Matrix[],
  weights: readonly number[],
  stacker?: Stacker,
): Promise<Matrix> {
  if (!stacker) return weightedSum(scores, weights);
  const shares = await stacker.classifier.predict(pairFeatures(scores, weights));
  const logits = logitsOf({ kind: 'similarities', scores: { ...scores[0], data: shares } });
  return weightedSum([logits], [stacker.scale]);
}

/** A row for each query and class. */
function pairFeatures(scores: readonly Matrix[], weights: readonly number[]): Matrix {
  const columns = [weightedSum(scores, weights), ...scores].map(centred);
  return matrix(columns[0].data.length, columns.length, (pair, k) => columns[k].data[pair]);
}

/** Fits a pair classifier on held-out scores of [episode][ingredient]. */
export function fitStacker(
  learner: BinaryLearner,
  scores: readonly (readonly Matrix[])[],
  weights: readonly number[],
  { episodes }: HeldOut,
  { random: randomFor, threads, progress, warn }: ScorerContext,
): Promise<Uint8Array> {
  const pairs = episodes.flatMap(({ labels, support: { way } }, e) =>
    rowsOf(pairFeatures(scores[e], weights)).map((row, place) => ({
      row,
      isSame: place % way === labels[Math.floor(place / way)],
    })),
  );
  const random = randomFor('pairs');
  const drawn = random.sample(pairs.length, Math.min(pairs.length, TRAINING_PAIRS)).map((i) => pairs[i]);
  const labels = Uint8Array.from(drawn, ({ isSame }) => Number(isSame));
  const settings = { seed: random.int(2 ** 32), threads, progress, warn };
  return learner.fit(stack(drawn.map(({ row }) => row)), labels, settings);
}
