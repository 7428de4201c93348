// Turns a scorer's raw scores into probabilities that can be believed, and into "none of these".

import {
  areaUnderRoc,
  argmax,
  type GraphValue,
  type GraphWriter,
  logitsOf,
  type Matrix,
  meanInGraph,
  probabilitiesOf,
  rowsOf,
  type ScoreKind,
  softmaxRows,
} from '@fewfold/core';
import { weightedInGraph } from './calibrated-fusion.js';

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
  /** The share of known images that it is meant to keep, where it was fitted for one. */
  readonly keep?: number;
}

/** A measure that tells known from unknown no better than this gives no threshold. */
const LEAST_AREA = 0.55;

export function calibrated(kind: ScoreKind, scores: Matrix, { scale }: Pick<Calibration, 'scale'>): Matrix {
  if (scale === undefined) return probabilitiesOf({ kind, scores });
  const logits = logitsOf({ kind, scores });
  return softmaxRows({ ...logits, data: logits.data.map((logit) => scale * logit) });
}

/** `calibrated`, and whether each row passes the threshold. With no threshold, all do. */
export function calibratedInGraph(
  graph: GraphWriter,
  kind: ScoreKind,
  scores: GraphValue,
  { scale, threshold = { on: 'probability', value: 0 } }: Calibration,
): { probabilities: GraphValue; known: GraphValue } {
  const member = [{ kind, scores }];
  const probabilities =
    scale === undefined ? meanInGraph(graph, member) : weightedInGraph(graph, member, [scale]);
  const top = graph.node('ReduceMax', [threshold.on === 'score' ? scores : probabilities, [1]], {
    keepdims: 0,
  });
  return { probabilities, known: graph.node('GreaterOrEqual', [top, threshold.value]) };
}

export function topOfRows(scores: Matrix): number[] {
  return rowsOf(scores).map((values, row) => values[argmax(scores, row)]);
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

/**
 * The cut that a new image of a known class passes with the chance `keep` at least, given the best scores of others
 * that were held out (Vovk et al., 2005). It needs `scoresNeeded(keep)` of them.
 */
export function keepThreshold(known: ArrayLike<number>, keep: number): Threshold | undefined {
  if (known.length < scoresNeeded(keep)) return undefined;
  const rank = Math.floor((known.length + 1) * (1 - keep) + 1e-6);
  return { on: 'score', value: Float64Array.from(known).sort()[Math.max(rank, 1) - 1], keep };
}

export function scoresNeeded(keep: number): number {
  return Math.max(1, Math.ceil(keep / (1 - keep) - 1e-6));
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
