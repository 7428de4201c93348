// Relation Network (Sung et al., 2018). Each query's feature map is stacked on each class's, and a small
// convolutional head says how related the two are.
import {
  byClass,
  InputError,
  meanOf,
  type ScorerType,
  type ScoringModel,
  stack,
  sumOf,
  UnsupportedTaskError,
  type Vector,
} from '@fewfold/core/toolkit';
import {
  concurrently,
  dataOf,
  inTurns,
  requireWidth,
  runByPosition,
  shapeText,
  wrongInputs,
} from './graphs.js';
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
    const expected = [channels && channels / 2, ...positions];
    if (positions.length !== map.length || positions.some((size, i) => size && size !== map[i])) {
      throw new InputError(
        `head expects maps of ${shapeText(expected)} but encoder "${encoder.name}" gives ` +
          `${shapeText(encoder.shape)}. Export the encoder before it flattens.`,
      );
    }
    requireWidth(expected[0], depth, encoder);

    const relate = async (pairs: Vector[][]): Promise<Float32Array> => {
      const input = { shape: [pairs.length, 2 * depth, ...map], data: stack(pairs.flat()).data };
      const [relations] = await runByPosition(head, [input]);
      return dataOf(relations, pairs.length, 'one score per pair');
    };

    const transductive = batchStatistics || encoder.batchStatistics;
    // A sum grows with the shots, so the head would favour or punish the larger class.
    const equalShots = pool === 'sum';
    const model: ScoringModel = {
      scoreKind: 'similarities',
      traits: { transductive, equalShots, way, shot },
      async adapt(support) {
        const shots = byClass(await encoder.borrow(support.images), support);
        const classes = shots.map(pool === 'sum' ? sumOf : meanOf);
        return {
          async score(images) {
            const queries = await encoder.borrow(images);
            // Row query · way + class, with the class's channels first.
            const pairs = queries.flatMap((query) => classes.map((each) => [each, query]));
            if (batchStatistics && fixedPairs && fixedPairs !== pairs.length) {
              throw new UnsupportedTaskError(
                `its head takes exactly ${fixedPairs} pairs, and this task has ${pairs.length}.`,
              );
            }
            const relations = await inTurns(
              pairs,
              batchStatistics ? pairs.length : fixedPairs,
              relate,
              MOST_PAIRS,
            );
            return { rows: queries.length, cols: support.way, data: stack(relations).data };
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
