// The SimForest paper's three-layer network: standardised inputs, two hidden layers with ReLU, one log-odds.
import {
  type BinaryClassifier,
  type BinaryLearner,
  createRandom,
  type FitSettings,
  type Format,
  type GraphValue,
  type GraphWriter,
  inLanes,
  type Matrix,
  pack,
  unpack,
} from '@fewfold/core/toolkit';
import { adam } from './adam.js';
import { Arena, oneAtATime, roundUp, spans } from './arena.js';
import { checkCounts, checkTrainingSet, checkWidth } from './checks.js';
import { type Layer, OUTPUTS, Pass, placeLayers, randomLayers, sigmoid } from './network.js';

const FORMAT: Format = { name: 'multilayer perceptron', version: 1 };
const HIDDEN = [128, 32];
const BATCH = 128;
/** It falls linearly to zero over the training. */
const LEARNING_RATE = 0.003;
/** Strong, because the network soon learns the train classes themselves. Chosen on validation classes. */
const WEIGHT_DECAY = 3;
const ROWS_PER_JOB = 256;

interface Scaler {
  readonly means: Float32Array;
  readonly scales: Float32Array;
}

interface Network extends Scaler {
  readonly layers: readonly Layer[];
}

/** `epochs` is 5 by default. */
export function mlp({ epochs = 5 }: { readonly epochs?: number } = {}): BinaryLearner {
  checkCounts({ epochs });
  return {
    fit: async (data, labels, settings) => pack(FORMAT, train(data, labels, epochs, settings)),
    load: async (bytes, threads) => classifierOf(unpack<Network>(FORMAT, bytes), threads),
  };
}

function train(data: Matrix, labels: Uint8Array, epochs: number, settings: FitSettings): Network {
  checkTrainingSet(data, labels);
  const arena = new Arena();
  const random = createRandom(settings.seed, 'network');
  const scaler = fitScaler(data);
  const layers = placeLayers(arena, randomLayers([roundUp(data.cols, 4), ...HIDDEN, OUTPUTS], random));
  const gradients = placeLayers(arena, layers);
  const pass = new Pass(arena, layers, BATCH);
  const differentiate = pass.differentiator(gradients);
  const steppers = layers.flatMap(({ weights, bias }, i) => [
    adam(weights, gradients[i].weights, WEIGHT_DECAY),
    adam(bias, gradients[i].bias, 0),
  ]);
  const order = Int32Array.from(labels.keys());
  const batches = spans(data.rows, BATCH).map(([start, end]) => order.subarray(start, end));
  const progress = settings.progress('training the network', epochs);
  try {
    for (let epoch = 0; epoch < epochs; epoch++) {
      random.shuffle(order);
      for (const [index, batch] of batches.entries()) {
        for (const [slot, row] of batch.entries()) standardise(data, row, scaler, pass.values[0], slot);
        differentiate(Uint8Array.from(batch, (row) => labels[row]));
        const done = (epoch + index / batches.length) / epochs;
        for (const step of steppers) step(LEARNING_RATE * (1 - done));
      }
      progress.advance(1);
    }
  } finally {
    progress.finish();
  }
  return { ...scaler, layers };
}

function classifierOf(network: Network, threads: number): BinaryClassifier {
  const arena = new Arena();
  const layers = placeLayers(arena, network.layers);
  const passes: Pass[] = [];
  const predict = async (data: Matrix): Promise<Float32Array> => {
    checkWidth(data, network.means.length);
    const probabilities = new Float32Array(data.rows);
    const jobs = spans(data.rows, ROWS_PER_JOB);
    const lanes = Math.min(threads, jobs.length);
    await inLanes(jobs, lanes, async ([start, end], lane) => {
      passes[lane] ??= new Pass(arena, layers, ROWS_PER_JOB);
      const { values } = passes[lane];
      for (let row = start; row < end; row++) standardise(data, row, network, values[0], row - start);
      await arena.run(lane, lanes, 'dense', passes[lane].forwardCalls(roundUp(end - start, 4)));
      for (let row = start; row < end; row++) {
        probabilities[row] = sigmoid(values[layers.length][(row - start) * OUTPUTS]);
      }
    });
    return probabilities;
  };
  return { predict: oneAtATime(predict), toGraph: (graph, rows) => networkInGraph(graph, rows, network) };
}

function networkInGraph(
  { node }: GraphWriter,
  rows: GraphValue,
  { means, scales, layers }: Network,
): GraphValue {
  const standard = node('Mul', [node('Sub', [rows, means]), scales]);
  const padded = node('Pad', [standard, [0, 0, 0, roundUp(means.length, 4) - means.length]]);
  const outputs = layers.reduce((values, { weights, bias }, i) => {
    const matrix = { rows: weights.length / bias.length, cols: bias.length, data: weights };
    return node('Gemm', [i === 0 ? values : node('Relu', [values]), matrix, bias]);
  }, padded);
  return node('Sigmoid', [node('Gather', [outputs, [0]], { axis: 1 })]);
}

function fitScaler({ rows, cols, data }: Matrix): Scaler {
  const [means, squares] = [new Float64Array(cols), new Float64Array(cols)];
  for (let row = 0; row < rows; row++) {
    for (let col = 0; col < cols; col++) {
      const deviation = data[row * cols + col] - means[col];
      means[col] += deviation / (row + 1);
      squares[col] += deviation * (data[row * cols + col] - means[col]);
    }
  }
  return {
    means: Float32Array.from(means),
    scales: Float32Array.from(squares, (sum) => (sum > 0 ? Math.sqrt(rows / sum) : 0)),
  };
}

function standardise(
  { cols, data }: Matrix,
  row: number,
  { means, scales }: Scaler,
  to: Float32Array,
  slot: number,
): void {
  const start = slot * roundUp(cols, 4);
  for (let col = 0; col < cols; col++) to[start + col] = (data[row * cols + col] - means[col]) * scales[col];
}
