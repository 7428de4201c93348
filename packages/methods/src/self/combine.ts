// From the ingredients' scores to one: a weighted sum, or a pair classifier that takes them and that sum as features.
import {
  type BinaryClassifier,
  type BinaryLearner,
  type Matrix,
  matrix,
  rowsOf,
  type ScorerContext,
  stack,
} from '@fewfold/core/toolkit';
import type { ValEpisodes } from './val-episodes.js';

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

/** A row for each query and class. */
export function pairFeatures(scores: readonly Matrix[], weights: readonly number[]): Matrix {
  const columns = [weightedSum(scores, weights), ...scores].map(centred);
  return matrix(columns[0].data.length, columns.length, (pair, k) => columns[k].data[pair]);
}

/** The log-odds that each pair shares a class. */
export async function pairLogits(classifier: BinaryClassifier, features: Matrix): Promise<Float32Array> {
  return (await classifier.predict(features)).map((share) => Math.log((share + 0.005) / (1.005 - share)));
}

export interface LearnerTrial {
  /** On queries of classes that it had not learnt from. */
  readonly loss: number;
  readonly scale: number;
  /** Fits it on all of val. */
  fit(): Promise<Uint8Array>;
}

/** `features` has a matrix for each episode. A learner fits val far more closely than a few weights do, so it is cross-validated. */
export async function tryLearner(
  learner: BinaryLearner,
  features: readonly Matrix[],
  val: ValEpisodes,
  context: ScorerContext,
): Promise<LearnerTrial> {
  const names = [...new Set(val.episodes.flatMap(({ classes }) => classes))];
  const halves = new Map(names.map((name, i) => [name, i % 2]));
  const logits = val.episodes.map(({ labels, classes }) => matrix(labels.length, classes.length));
  const pairs = val.episodes.flatMap(({ labels, classes }, episode) =>
    rowsOf(features[episode]).map((row, place) => {
      const truth = labels[Math.floor(place / classes.length)];
      return {
        episode,
        place,
        row,
        isSame: place % classes.length === truth,
        half: halves.get(classes[truth]),
      };
    }),
  );
  const fitOn = (all: typeof pairs): Promise<Uint8Array> => {
    const random = context.random('pairs');
    const drawn = random.sample(all.length, Math.min(all.length, TRAINING_PAIRS)).map((i) => all[i]);
    const { threads, progress, warn } = context;
    const labels = Uint8Array.from(drawn, ({ isSame }) => Number(isSame));
    return learner.fit(stack(drawn.map(({ row }) => row)), labels, {
      seed: random.int(2 ** 32),
      threads,
      progress,
      warn,
    });
  };
  for (const half of [0, 1]) {
    const classifier = await learner.load(
      await fitOn(pairs.filter((pair) => pair.half !== half)),
      context.threads,
    );
    const heldOut = pairs.filter((pair) => pair.half === half);
    const answers = await pairLogits(classifier, stack(heldOut.map(({ row }) => row)));
    for (const [i, { episode, place }] of heldOut.entries()) logits[episode].data[place] = answers[i];
  }
  const { weights, loss } = val.weigh([logits]);
  return { loss, scale: weights[0], fit: () => fitOn(pairs) };
}
