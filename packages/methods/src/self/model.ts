// Scores tasks with what `self` has learnt.
import {
  chunks,
  type Encoder,
  type ImageRef,
  type Matrix,
  type ScoringModel,
  type SupportSet,
  type TaskClassifier,
  type Vector,
} from '@fewfold/core/toolkit';
import { at } from '../indexed.js';
import { combine, type Stacker } from './combine.js';
import { foreignness } from './domain.js';
import { combineInGraph, describeInGraph } from './graph.js';
import { type Branch, describe, headOf, ingredientsOf } from './ingredients.js';
import { priorOf } from './readouts.js';
import { kernelOf, refine } from './refine.js';
import type { SelfState } from './state.js';
import { foldsOfTask, scoreFolds, weighOnFolds } from './support-weights.js';

/** Images that are described at a time. */
const BATCH = 512;
/** Of a task's images, in each of its folds. A comparison has thousands of tasks. */
const MOST_IN_FOLD = 100;

export interface OpenReading {
  readonly encoder: Encoder;
  readonly tree: readonly Branch[];
}

export function selfModel(
  state: SelfState,
  readings: readonly OpenReading[],
  stacker?: Stacker,
): ScoringModel {
  const { adaptive, refinement } = state;
  const ingredients = readings.flatMap(({ tree }) => ingredientsOf(tree));
  const learnt = ingredientsOf(state.tree).length;

  // A benchmark meets each image in many episodes.
  const known = new WeakMap<ImageRef, Vector[]>();
  const learnOf = async (images: readonly ImageRef[]): Promise<void> => {
    const fresh = [...new Set(images.filter((image) => !known.has(image)))];
    const all = await Promise.all(
      readings.map(async ({ encoder }) => chunks(await encoder.borrow(fresh), BATCH)),
    );
    for (const [b, batch] of chunks(fresh, BATCH).entries()) {
      const described = readings.flatMap(({ tree }, r) => describe(tree, all[r][b]));
      const byImage = batch.map((_, i) => described.map((vectors) => vectors[i]));
      for (const [i, image] of batch.entries()) known.set(image, byImage[i]);
    }
  };
  /** [ingredient][image] */
  const vectorsOf = (images: readonly ImageRef[]): Vector[][] => {
    const described = images.map((image) => known.get(image) as Vector[]);
    return ingredients.map((_, k) => described.map((own) => own[k]));
  };

  const weightsFor = (support: SupportSet, shots: readonly Vector[][]): readonly number[] => {
    const [readouts, own] = [ingredients.slice(learnt), shots.slice(learnt)];
    const share = adaptive?.domain ? foreignness(adaptive.domain, own, support.way) : 1;
    if (!adaptive || share === 0) return state.weights;
    const readoutsOf = (images: readonly ImageRef[]) => vectorsOf(images).slice(learnt);
    const { folds, scores } = scoreFolds(readouts, foldsOfTask(support, own[0]), readoutsOf, MOST_IN_FOLD);
    const adapted = weighOnFolds(folds, scores, priorOf(readouts, own), adaptive.sharpness);
    return state.weights.map((weight, k) => (1 - share) * weight + share * (adapted[k - learnt] ?? 0));
  };

  /** Its images must be known already. */
  const classifierFor = (support: SupportSet): Required<TaskClassifier> => {
    const shots = vectorsOf(support.images);
    const all = weightsFor(support, shots);
    const used = [...all.keys()].filter((k) => all[k] > 0 || stacker || k === all.indexOf(Math.max(...all)));
    const weights = at(all, used);
    const heads = used.map((k) => headOf(ingredients[k], shots[k], support));
    return {
      async score(queries) {
        const vectors = vectorsOf(queries);
        const scores = heads.map((head, i) => head.score(vectors[used[i]]));
        const inductive = await combine(scores, weights, stacker);
        if (!refinement) return inductive;
        return refine(inductive, support, refinement, (some) =>
          kernelOf(ingredients, all, vectorsOf([...support.images, ...at(queries, some)])),
        );
      },
      toGraph(graph) {
        const values = readings.flatMap(({ encoder, tree }) =>
          describeInGraph(graph, tree, graph.embeddings(encoder)),
        );
        const scores = heads.map((head, i) => head.toGraph(graph, values[used[i]]));
        return combineInGraph(graph, scores, weights, stacker);
      },
    };
  };

  return {
    scoreKind: 'logits',
    traits: { transductive: refinement !== undefined },
    async adapt(support) {
      await learnOf(support.images);
      const { score, toGraph } = classifierFor(support);
      return { score: (queries) => learnOf(queries).then(() => score(queries)), toGraph };
    },
    async scoreTasks(tasks) {
      await learnOf(tasks.flatMap(({ support, queries }) => [...support.images, ...queries]));
      const results: Matrix[] = [];
      for (const { support, queries } of tasks) results.push(await classifierFor(support).score(queries));
      return results;
    },
  };
}
