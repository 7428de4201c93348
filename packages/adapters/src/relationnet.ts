// Relation Network (Sung et al., 2018). Each query's feature map is stacked on each class's, and a small
// convolutional head says how related the two are.
import {
  byClass,
  chunks,
  InputError,
  matrix,
  meanOf,
  type ScorerType,
  type ScoringModel,
  stack,
  sumOf,
  UnsupportedTaskError,
  type Vector,
} from '@fewfold/core/toolkit';
import { concurrently } from './concurrently.js';
import { requireSize, requireWidth, runByPosition, wrongInputs } from './head.js';
import * as option from './options.js';

interface Options {
  readonly encoder: string;
  readonly head: string;
  readonly pool: 'sum' | 'mean';
  readonly batchStatistics: boolean;
  readonly way?: number;
  readonly shot?: number;
}

/** Bounds the head's memory where pairs may be split. */
const MOST_PAIRS = 512;

export const relationnet: ScorerType<Options> = {
  role: 'baseline',
  options: {
    required: ['encoder', 'head'],
    properties: {
      encoder: option.encoder,
      head: option.head('[pairs, 2C, h, w] → [pairs, 1]'),
      pool: { enum: ['sum', 'mean'], default: 'sum', description: "How a class's shots are combined." },
      batchStatistics: {
        type: 'boolean',
        default: false,
        description: 'The head normalises by its batch of pairs.',
      },
      way: option.way,
      shot: option.shot,
    },
  },
  async create({ pool, batchStatistics, way, shot, ...files }, context) {
    const encoder = await context.encoder(files.encoder);
    const head = await context.graph(files.head);
    const [fixedPairs, channels, ...positions] = head.inputs[0].shape;
    const [depth, ...map] = encoder.shape;
    if (head.inputs.length !== 1 || channels === undefined)
      throw wrongInputs(head, 'pairs, [pairs, 2C, h, w]');
    if (positions.length !== map.length || positions.some((size, i) => size && size !== map[i])) {
      throw new InputError(
        `head expects maps of [${[channels && channels / 2, ...positions].map((size) => size ?? 'any').join(', ')}] ` +
          `but encoder "${encoder.name}" gives [${encoder.shape.join(', ')}]. Export the encoder before it flattens.`,
      );
    }
    requireWidth(channels && channels / 2, depth, encoder);

    const relate = async (pairs: Vector[][]): Promise<Float32Array> => {
      const rows = fixedPairs ?? pairs.length;
      if (batchStatistics && rows !== pairs.length) {
        throw new UnsupportedTaskError(
          `its head takes exactly ${rows} pairs, and this task has ${pairs.length}.`,
        );
      }
      const { data } = stack(Array.from({ length: rows }, (_, i) => pairs[i] ?? pairs[0]).flat());
      const [relations] = await runByPosition(head, [{ shape: [rows, 2 * depth, ...map], data }]);
      requireSize(relations, rows, 'one score per pair');
      return relations.data.subarray(0, pairs.length);
    };

    const model: ScoringModel = {
      scoreKind: 'similarities',
      // A sum grows with the shots, so the head would favour or punish the larger class.
      traits: {
        transductive: batchStatistics || encoder.batchStatistics,
        equalShots: pool === 'sum',
        way,
        shot,
      },
      async adapt(support) {
        const classes = byClass(await encoder.borrow(support.images), support).map(
          pool === 'sum' ? sumOf : meanOf,
        );
        return {
          async score(queries) {
            // Row query · way + class, with the class's channels first.
            const pairs = (await encoder.borrow(queries)).flatMap((query) =>
              classes.map((each) => [each, query]),
            );
            const size = batchStatistics ? pairs.length : (fixedPairs ?? MOST_PAIRS);
            const scores = matrix(queries.length, support.way);
            for (const [i, batch] of chunks(pairs, size).entries())
              scores.data.set(await relate(batch), i * size);
            return scores;
          },
          toGraph({ node, embeddings, inBatches, run }) {
            const queries = node('Unsqueeze', [embeddings(encoder), [1]]);
            const shape = node('Max', [node('Shape', [queries]), [1, support.way, 1]]);
            const sides = [stack(classes), queries].map((side) => node('Expand', [side, shape]));
            const pairs = node('Reshape', [node('Concat', sides, { axis: 2 }), [-1, 2 * depth, ...map]]);
            const relations = inBatches(pairs, fixedPairs, (batch) =>
              node('Reshape', [run(head, [batch])[0], [-1, 1]]),
            );
            return node('Reshape', [relations, [-1, support.way]]);
          },
        };
      },
    };
    return concurrently(model, context);
  },
};
