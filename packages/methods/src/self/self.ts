// A plug-in from the baseline's own encoder. A network holds more than its last layer shows of one view: this reads
// several views and inner layers, and lets the train classes say which directions to discount and which classes an
// image resembles. Each of those gives a score, and val says what it is worth.

import {
  type BinaryLearner,
  chunks,
  type ImageRef,
  type Matrix,
  pack,
  type ScorerType,
  type SupportSet,
  type Task,
  unpack,
  type Vector,
} from '@fewfold/core/toolkit';
import * as option from '../options.js';
import { choicesOf } from './choices.js';
import { pairFeatures, pairLogits, weightedSum } from './combine.js';
import { fitSelf, type SelfOptions, type SelfState, USES } from './fit.js';
import { combined, ingredientScores } from './graph.js';
import { adaptBy, describe, ingredientsOf } from './ingredients.js';
import { kernelOf, refine } from './refine.js';

const FORMAT = { name: 'self model', version: 1 };
/** Images that are described at a time. */
const BATCH = 512;

/** `learners` are the pair classifiers that may combine its scores, by name. */
export function selfType(learners: Readonly<Record<string, BinaryLearner>>): ScorerType<SelfOptions> {
  return {
    role: 'plugin',
    followsScorer: true,
    auto: { rank: 3 },
    options: {
      required: ['encoder'],
      properties: {
        encoder: option.encoder,
        use: {
          type: 'array',
          items: { enum: USES },
          uniqueItems: true,
          default: USES,
          description: 'What val may choose from.',
        },
        combine: {
          enum: ['sum', ...Object.keys(learners)],
          description: 'What combines the scores. Default: the best on val.',
        },
        transductive: {
          type: 'boolean',
          description: 'Refine the scores over the batch of queries, if val finds that better.',
        },
      },
    },
    variants: { transductive: { transductive: true } },
    async create(options, context) {
      const bytes = await context.fitted(`self/${FORMAT.version}`, async () =>
        pack(FORMAT, await fitSelf(options, learners, context)),
      );
      const state = unpack<SelfState>(FORMAT, bytes);
      const { changes, tree, weights, learner, refinement } = state;
      const encoder = await context.encoder(options.encoder, changes);
      const classifier = learner && (await learners[learner.name].load(learner.bytes, context.threads));
      const ingredients = ingredientsOf(tree);

      // A benchmark meets each image in many episodes.
      const known = new WeakMap<ImageRef, Vector[]>();
      const learnOf = async (images: readonly ImageRef[]): Promise<void> => {
        const fresh = [...new Set(images.filter((image) => !known.has(image)))];
        const embeddings = chunks(await encoder.borrow(fresh), BATCH);
        for (const [b, batch] of chunks(fresh, BATCH).entries()) {
          const described = describe(tree, embeddings[b]);
          for (const [i, image] of batch.entries())
            known.set(
              image,
              described.map((vectors) => vectors[i]),
            );
        }
      };
      const vectorsOf = (images: readonly ImageRef[], k: number) =>
        images.map((image) => (known.get(image) as Vector[])[k]);
      const scorerFor = (support: SupportSet) => {
        const scorers = ingredients.map((ingredient, k) =>
          adaptBy(ingredient, vectorsOf(support.images, k), support),
        );
        const inductive = async (queries: readonly ImageRef[]): Promise<Matrix> => {
          const scores = scorers.map((score, k) => score(vectorsOf(queries, k)));
          if (!classifier) return weightedSum(scores, weights);
          const logits = await pairLogits(classifier, pairFeatures(scores, weights));
          return { ...scores[0], data: logits.map((logit) => learner.scale * logit) };
        };
        if (!refinement) return inductive;
        return async (queries: readonly ImageRef[]) =>
          refine(await inductive(queries), support, refinement, (some) => {
            const images = [...support.images, ...some.map((query) => queries[query])];
            return kernelOf(
              ingredients,
              weights,
              ingredients.map((_, k) => vectorsOf(images, k)),
            );
          });
      };

      return {
        scoreKind: 'logits',
        traits: { transductive: refinement !== undefined },
        choices: choicesOf(state, options, encoder.layers !== undefined),
        async adapt(support) {
          await learnOf(support.images);
          const score = scorerFor(support);
          return {
            score: (queries) => learnOf(queries).then(() => score(queries)),
            toGraph(graph) {
              const scores = ingredientScores(graph, tree, graph.embeddings(encoder), support, (ingredient) =>
                vectorsOf(support.images, ingredients.indexOf(ingredient)),
              );
              return combined(graph, scores, weights, classifier && { classifier, scale: learner.scale });
            },
          };
        },
        async scoreTasks(tasks: readonly Task[]) {
          await learnOf(tasks.flatMap(({ support, queries }) => [...support.images, ...queries]));
          const results: Matrix[] = [];
          for (const { support, queries } of tasks) results.push(await scorerFor(support)(queries));
          return results;
        },
      };
    },
  };
}
