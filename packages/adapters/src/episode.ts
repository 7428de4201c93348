// Any model exported as one graph for a whole episode. Such a graph answers wrongly, and with no error, when its
// rows come in another order or number than it was traced with. So all of that is declared, and held to.
import {
  type Graph,
  type ImageRef,
  InputError,
  inLanes,
  matrix,
  type Preprocess,
  preprocessSchema,
  type ScoreKind,
  type ScorerType,
  type ScoringModel,
  type SupportSet,
  stack,
  type Tensor,
  type TensorInfo,
  UnsupportedTaskError,
} from '@fewfold/core/toolkit';
import { concurrently, dataOf, inTurns, runByPosition, wrongInputs } from './graphs.js';
import * as option from './options.js';

interface Options {
  readonly path: string;
  readonly preprocess: Preprocess;
  readonly scoreKind: ScoreKind;
  readonly order: 'class-major' | 'shot-major';
  readonly way?: number;
  readonly shot?: number;
  readonly totalQueries?: number;
  readonly batchStatistics: boolean;
  readonly orderSensitive: boolean;
}

export const episode: ScorerType<Options> = {
  role: 'baseline',
  mustBeGiven: ['scoreKind', 'order'],
  options: {
    required: ['path', 'preprocess', 'scoreKind'],
    properties: {
      path: option.head('support and query images, stacked or apart, and perhaps labels → [queries, way]'),
      preprocess: preprocessSchema,
      scoreKind: { enum: ['logits', 'probabilities', 'similarities'], description: 'What the output means.' },
      order: {
        enum: ['class-major', 'shot-major'],
        default: 'class-major',
        description: 'The order of the support rows: A A B B, or A B A B.',
      },
      way: option.way,
      shot: option.shot,
      totalQueries: { type: 'integer', minimum: 1, description: 'The number of queries that is baked in.' },
      batchStatistics: { type: 'boolean', default: false, description: 'Queries affect each other.' },
      orderSensitive: {
        type: 'boolean',
        default: false,
        description: 'The order of the support images matters.',
      },
    },
  },
  async create(options, context) {
    const graph = await context.graph(options.path);
    const inputs = rolesOf(graph);
    const { way, shot, totalQueries } = bakedIn(graph, inputs, options);
    const pixels = async (
      images: readonly ImageRef[],
      input: TensorInfo,
      rows = [images.length],
    ): Promise<Tensor> => {
      const { shape, data } = await context.pixels(images, options.preprocess, input);
      return { shape: [...leading(input.shape.length - 3, rows), ...shape.slice(1)], data };
    };

    const run = async (support: SupportSet, queries: ImageRef[]): Promise<Float32Array> => {
      const { images, labels } = support;
      const feed = async (input: TensorInfo): Promise<Tensor> => {
        if (input === inputs.labels) return labelTensor(labels, support.way, input);
        if (input === inputs.query) return pixels(queries, input);
        if (isGrid(inputs)) return pixels(images, input, [support.way, images.length / support.way]);
        return pixels(inputs.query ? images : [...images, ...queries], input);
      };
      const [scores] = await runByPosition(graph, await inLanes(graph.inputs, 1, feed));
      const answered = scores.data.length / support.way;
      if (Number.isInteger(answered) && answered !== queries.length && !totalQueries) {
        throw new InputError(
          `its graph answers ${answered} queries when it is given ${queries.length}, so that number is baked in. ` +
            `Set "totalQueries": ${answered}.`,
        );
      }
      const meaning = `[${queries.length} queries, ${support.way} classes]`;
      return dataOf(scores, queries.length * support.way, meaning);
    };

    const { batchStatistics, orderSensitive } = options;
    const model: ScoringModel = {
      scoreKind: options.scoreKind,
      traits: {
        way,
        shot,
        orderSensitive,
        equalShots: !inputs.labels,
        transductive: batchStatistics,
        totalQueries: batchStatistics ? totalQueries : undefined,
      },
      async adapt(given) {
        const rows = inputs.labels && inputs.support.shape.at(-4);
        if (rows && rows !== given.images.length) {
          throw new UnsupportedTaskError(
            `it takes exactly ${rows} support images, not ${given.images.length}.`,
          );
        }
        const support = options.order === 'shot-major' ? shotMajor(given) : given;
        const answer = (batch: ImageRef[]) => run(support, batch);
        return { score: async (queries) => stack(await inTurns(queries, totalQueries, answer), support.way) };
      },
    };
    return concurrently(model, context);
  },
};

/** With no `query`, `support` takes the support images and then the queries, stacked. */
interface Inputs {
  readonly support: TensorInfo;
  readonly query?: TensorInfo;
  readonly labels?: TensorInfo;
}

function rolesOf(graph: Graph): Inputs {
  const images = graph.inputs.filter(({ shape }) => shape.length >= 4);
  const others = graph.inputs.filter(({ shape }) => shape.length < 4);
  if (images.length < 1 || images.length > 2 || others.length > 1) {
    throw wrongInputs(graph, 'one stack of images, or support, query and perhaps labels');
  }
  const [support, query] = /query|queries/i.test(images[0].name) ? images.toReversed() : images;
  return { support, query, labels: others[0] };
}

/** Whether the support comes as [way, shot, C, H, W], and not as rows behind an axis of episodes. */
function isGrid({ support, query, labels }: Inputs): boolean {
  return !labels && query !== undefined && support.shape.length === query.shape.length + 1;
}

type Size = 'way' | 'shot' | 'totalQueries';

/** What the user declared, and what the graph's fixed axes add to it. */
function bakedIn(graph: Graph, inputs: Inputs, options: Options): Pick<Options, Size> {
  const [scoreRows, scoreCols] = [-2, -1].map((axis) => graph.outputs[0].shape.at(axis) ?? undefined);
  const agree = (key: Size, inGraph?: number): number | undefined => {
    if (!inGraph || !options[key] || inGraph === options[key]) return options[key] ?? inGraph;
    throw new InputError(`"${key}" is ${options[key]}, but the graph was exported with ${inGraph}.`);
  };
  const way = agree('way', scoreCols);
  const totalQueries = agree('totalQueries', inputs.query?.shape.at(-4) ?? scoreRows);
  const rows = inputs.support.shape.at(-4) ?? undefined;
  const supportRows = inputs.query ? rows : rows && totalQueries && rows - totalQueries;
  const perClass = isGrid(inputs) ? rows : supportRows && way && supportRows / way;
  const shot = inputs.labels ? options.shot : agree('shot', perClass);
  if (!inputs.labels && !isGrid(inputs) && !(way && shot)) {
    throw new InputError(
      'its graph takes no labels, so its way and shot are baked in. Give "way" and "shot".',
    );
  }
  return { way, shot, totalQueries };
}

/** `rows`, behind as many axes of length 1 as make `rank`. */
function leading(rank: number, rows: number[]): number[] {
  return [...new Array(Math.max(0, rank - rows.length)).fill(1), ...rows];
}

/** Class indices as [S] or, for integers, [1, S]; one-hot rows as [S, way] or [1, S, way]. */
function labelTensor(labels: readonly number[], way: number, { type, shape }: TensorInfo): Tensor {
  const oneHot = shape.length === 3 || (shape.length === 2 && type.startsWith('float'));
  if (!oneHot) return { shape: leading(shape.length, [labels.length]), data: Float32Array.from(labels) };
  const { data } = matrix(labels.length, way, (row, label) => Number(labels[row] === label));
  return { shape: leading(shape.length, [labels.length, way]), data };
}

function shotMajor({ way, images, labels }: SupportSet): SupportSet {
  const counts = new Array<number>(way).fill(0);
  const shots = labels.map((label) => counts[label]++);
  const order = [...labels.keys()].sort((a, b) => shots[a] - shots[b] || labels[a] - labels[b]);
  return { way, images: order.map((i) => images[i]), labels: order.map((i) => labels[i]) };
}
