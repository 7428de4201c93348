// The SimForest paper's three-layer network: standardised inputs, two hidden layers with ReLU, one log-odds.
import {
  type BinaryClassifier,
  type BinaryLearner,
  chunks,
  createRandom,
  type Format,
  type GraphValue,
  type GraphWriter,
  type Matrix,
  type Progress,
  pack,
  unpack,
} from '@fewfold/core/toolkit';
import { adam } from './adam.js';
import { Arena, roundUp } from './arena.js';
import { checkCounts, checkedFit, checkWidth } from './checks.js';
import { createLanes } from './lanes.js';
import {
  backpropagation,
  batchRoom,
  forwardCalls,
  type Layer,
  matrixOf,
  OUTPUTS,
  placeLayers,
  randomLayers,
  sigmoid,
} from './network.js';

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
    fit: checkedFit('training the network', epochs, async (data, labels, { seed }, progress) =>
      pack(FORMAT, train(data, labels, epochs, seed, progress)),
    ),
    load: async (bytes, threads) => classifierOf(unpack<Network>(FORMAT, bytes), threads),
  };
}

function train(data: Matrix, labels: Uint8Array, epochs: number, seed: number, progress: Progress): Network {
  const arena = new Arena();
  const random = createRandom(seed, 'network');
  const scaler = fitScaler(data);
  const layers = placeLayers(arena, randomLayers([roundUp(data.cols, 4), ...HIDDEN, OUTPUTS], random));
  const { values, gradients, differentiate } = backpropagation(arena, layers, BATCH);
  const steppers = layers.flatMap(({ weights, bias }, i) => [
    adam(weights, gradients[i].weights, WEIGHT_DECAY),
    adam(bias, gradients[i].bias, 0),
  ]);
  const order = [...labels.keys()];
  for (let epoch = 0; epoch < epochs; epoch++) {
    const batches = chunks(random.shuffle(order), BATCH);
    for (const [index, batch] of batches.entries()) {
      standardise(data, batch, scaler, values[0]);
      differentiate(batch.map((row) => labels[row]));
      const done = (epoch + index / batches.length) / epochs;
      for (const step of steppers) step(LEARNING_RATE * (1 - done));
    }
    progress.advance(1);
  }
  return { ...scaler, layers };
}

function classifierOf(network: Network, threads: number): BinaryClassifier {
  const arena = new Arena();
  const layers = placeLayers(arena, network.layers);
  const lanes = createLanes(arena, threads, ROWS_PER_JOB, () => batchRoom(arena, layers, ROWS_PER_JOB));
  const predict = async (data: Matrix): Promise<Float32Array> => {
    checkWidth(data, network.means.length);
    const probabilities = new Float32Array(data.rows);
    await lanes(data.rows, async ({ start, end, call }, values) => {
      const batch = Array.from({ length: end - start }, (_, slot) => start + slot);
      standardise(data, batch, network, values[0]);
      const calls = forwardCalls(layers, values, roundUp(batch.length, 4));
      for (const args of calls) await call('dense', ...args);
      const outputs = values[layers.length];
      for (const row of batch) probabilities[row] = sigmoid(outputs[(row - start) * OUTPUTS]);
    });
    return probabilities;
  };
  return { predict, toGraph: (graph, rows) => networkInGraph(graph, rows, network) };
}

function networkInGraph({ node }: GraphWriter, rows: GraphValue, network: Network): GraphValue {
  const { means, scales, layers } = network;
  const standard = node('Mul', [node('Sub', [rows, means]), scales]);
  let values = node('Pad', [standard, [0, 0, 0, roundUp(means.length, 4) - means.length]]);
  for (const [i, layer] of layers.entries()) {
    if (i > 0) values = node('Relu', [values]);
    values = node('Gemm', [values, matrixOf(layer), layer.bias]);
  }
  return node('Sigmoid', [node('Gather', [values, [0]], { axis: 1 })]);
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

function standardise({ cols, data }: Matrix, batch: number[], { means, scales }: Scaler, to: Float32Array) {
  for (const [slot, row] of batch.entries()) {
    const start = slot * roundUp(cols, 4);
    for (let col = 0; col < cols; col++)
      to[start + col] = (data[row * cols + col] - means[col]) * scales[col];
  }
}
