// Turns a scorer's raw scores into probabilities that can be believed, and into "none of these".
import type { ScoreKind } from '../contracts.js';
import { argmax, type Matrix, softmaxRows } from '../numeric/matrix.js';
import { areaUnderRoc } from '../numeric/statistics.js';
import { logitsOf, probabilitiesOf } from './fusion.js';

export interface Calibration {
  /** What it was fitted on: validation classes, folds of the support set, or nothing. */
  readonly source: 'val' | 'support' | 'none';
  /** Multiplies the logits. */
  readonly scale?: number;
  readonly threshold?: Threshold;
}

/** A query is "none of these" when its best class's probability, or raw score, is below `value`. */
export interface Threshold {
  readonly on: 'probability' | 'score';
  readonly value: number;
}

/** A measure that tells known from unknown no better than this gives no threshold. */
const LEAST_AREA = 0.55;

export function calibrated(kind: ScoreKind, scores: Matrix, { scale }: Pick<Calibration, 'scale'>): Matrix {
  if (scale === undefined) return probabilitiesOf({ kind, scores });
  const logits = logitsOf({ kind, scores });
  return softmaxRows({ ...logits, data: logits.data.map((logit) => scale * logit) });
}

export function topOfRows(scores: Matrix): number[] {
  return Array.from(
    { length: scores.rows },
    (_, row) => scores.data[row * scores.cols + argmax(scores, row)],
  );
}

/** Takes the measure that parts known from unknown queries better, and cuts it for the best balanced accuracy. */
export function fitThreshold(
  kind: ScoreKind,
  scale: number,
  known: readonly Matrix[],
  unknown: readonly Matrix[],
): Threshold | undefined {
  const [best] = (['score', 'probability'] as const)
    .map((on) => {
      const measure = (scores: Matrix) =>
        topOfRows(on === 'score' ? scores : calibrated(kind, scores, { scale }));
      const [keep, drop] = [known.flatMap(measure), unknown.flatMap(measure)];
      return { on, keep, drop, area: areaUnderRoc(keep, drop) };
    })
    .sort((a, b) => b.area - a.area);
  return best.area > LEAST_AREA ? { on: best.on, value: bestCut(best.keep, best.drop) } : undefined;
}

function bestCut(keep: readonly number[], drop: readonly number[]): number {
  const marked = [
    ...keep.map((value) => ({ value, worth: -1 / keep.length })),
    ...drop.map((value) => ({ value, worth: 1 / drop.length })),
  ].sort((a, b) => a.value - b.value);
  let [worth, bestWorth, cut] = [0, 0, marked[0].value];
  for (let i = 0; i + 1 < marked.length; i++) {
    worth += marked[i].worth;
    if (worth > bestWorth && marked[i + 1].value > marked[i].value) {
      [bestWorth, cut] = [worth, (marked[i].value + marked[i + 1].value) / 2];
    }
  }
  return cut;
}
