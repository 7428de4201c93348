// Matching Networks (Vinyals et al., 2016). A query attends to every support image, and a class's score is the
// attention that its images get. With full context embeddings, a head first rewrites both sides with LSTMs.
import {
  type Distance,
  type Graph,
  type GraphValue,
  type GraphWriter,
  type Matrix,
  matrix,
  rowsOf,
  type ScorerType,
  type ScoringModel,
  type SupportSet,
  similarity,
  softmaxRows,
  stack,
  UnsupportedTaskError,
  type Vector,
} from '@fewfold/core/toolkit';
import { concurrently, dataOf, inTurns, requireWidth, runByPosition, wrongInputs } from './graphs.js';
import * as option from './options.js';

/** Three public implementations go by this name, and they are three different classifiers. */
const VARIANTS = {
  knagg: { distance: 'cosine', softmax: true, log: false },
  'sha-lab': { distance: 'projection', softmax: false, log: false },
  easyfsl: { distance: 'projection', softmax: true, log: true },
} as const;

interface Options {
  readonly encoder: string;
  readonly variant: keyof typeof VARIANTS;
  readonly distance?: Distance;
  readonly temperature: number;
  readonly head?: string;
  readonly way?: number;
  readonly shot?: number;
}

export const matchingnet: ScorerType<Options> = {
  role: 'baseline',
  options: {
    required: ['encoder'],
    properties: {
      encoder: option.encoder,
      variant: {
        enum: Object.keys(VARIANTS),
        default: 'knagg',
        description: 'Whose arithmetic the model uses.',
      },
      distance: option.distance(),
      temperature: option.temperature,
      head: option.head('full context embeddings, (support [S, D], query [Q, D]) → both in context'),
      way: option.way,
      shot: option.shot,
    },
  },
  async create(options, context) {
    const encoder = await context.encoder(options.encoder);
    const head = options.head === undefined ? undefined : await context.graph(options.head);
    if (head && (head.inputs.length !== 2 || head.outputs.length < 2)) {
      throw wrongInputs(head, 'support [S, D] and query [Q, D], and give both back');
    }
    for (const { shape } of head?.inputs ?? []) requireWidth(shape.at(-1), encoder.width, encoder);
    const { distance, softmax, log } = VARIANTS[options.variant];
    const metric = { distance: options.distance ?? distance, temperature: options.temperature };
    const { way, shot } = options;
    const model: ScoringModel = {
      scoreKind: softmax && !log ? 'probabilities' : 'logits',
      traits: { transductive: encoder.batchStatistics, orderSensitive: head !== undefined, way, shot },
      async adapt(support) {
        const shots = await encoder.borrow(support.images);
        return {
          async score(images) {
            const embedded = await encoder.borrow(images);
            const [keys, queries] = head ? await inContext(head, shots, embedded) : [shots, embedded];
            const similarities = similarity(queries, keys, metric);
            const votes = sumByClass(softmax ? softmaxRows(similarities) : similarities, support);
            return log ? { ...votes, data: votes.data.map((share) => Math.log(share + 1e-6)) } : votes;
          },
          async toGraph(graph) {
            const { node } = graph;
            const embedded = graph.embeddings(encoder);
            const [keys] = head ? await inContext(head, shots, shots.slice(0, 1)) : [shots];
            const queries = head ? queriesInContext(graph, head, stack(shots), embedded) : embedded;
            const similarities = graph.similarity(queries, keys, metric);
            const classes = matrix(keys.length, support.way, (key, label) =>
              Number(support.labels[key] === label),
            );
            const votes = node('MatMul', [softmax ? node('Softmax', [similarities]) : similarities, classes]);
            return log ? node('Log', [node('Add', [votes, 1e-6])]) : votes;
          },
        };
      },
    };
    return head ? concurrently(model, context) : model;
  },
};

async function inContext(head: Graph, shots: Vector[], queries: Vector[]): Promise<[Vector[], Vector[]]> {
  const [fixedShots, fixedQueries] = head.inputs.map(({ shape }) => shape.at(-2));
  if (fixedShots && fixedShots !== shots.length) {
    throw new UnsupportedTaskError(
      `its head takes exactly ${fixedShots} support images, not ${shots.length}.`,
    );
  }
  let keys: Vector[] = [];
  // Queries do not affect each other, nor the support, so a head with a fixed number can take them in turns.
  const rewritten = await inTurns(queries, fixedQueries, async (batch) => {
    const sides = [stack(shots), stack(batch)];
    const inputs = sides.map(({ rows, cols, data }, i) => ({
      shape: [1, rows, cols].slice(-head.inputs[i].shape.length),
      data,
    }));
    const outputs = await runByPosition(head, inputs);
    const data = sides.map(({ rows, cols }, i) => dataOf(outputs[i], rows * cols, `[${rows}, ${cols}]`));
    keys = rowsOf({ ...sides[0], data: data[0] });
    return data[1];
  });
  return [keys, rewritten];
}

function queriesInContext(graph: GraphWriter, head: Graph, shots: Matrix, queries: GraphValue): GraphValue {
  const reshaped = (side: Matrix | GraphValue, rank: number) =>
    graph.node('Reshape', [side, [1, -1, shots.cols].slice(-rank)]);
  return graph.inBatches(queries, head.inputs[1].shape.at(-2), (batch) => {
    const sides = [shots, batch].map((side, i) => reshaped(side, head.inputs[i].shape.length));
    return reshaped(graph.run(head, sides)[1], 2);
  });
}

/** [queries, support images] → [queries, way] */
function sumByClass({ rows, cols, data }: Matrix, { labels, way }: SupportSet): Matrix {
  const sums = matrix(rows, way);
  for (let row = 0; row < rows; row++) {
    for (let col = 0; col < cols; col++) sums.data[row * way + labels[col]] += data[row * cols + col];
  }
  return sums;
}
