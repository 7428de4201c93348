import { createRandom, type EncoderConfig, InputError, type TensorInfo, unknownName } from '@fewfold/core';
import { layoutOf, tensorsIn } from '@fewfold/onnx';
import { type Feed, imageFeed } from '../onnx/image-input.js';
import type { Model } from '../onnx/model.js';
import { shapeText } from '../onnx/session.js';
import { runBatch } from './embed-batch.js';
import { isTokens, likelyLayout, pool, type Readout } from './pool.js';

/** What is learnt of an encoder by reading its graph and running it on noise. */
export interface Inspection {
  /** Set where only the part of the graph that gives these tensors is run. */
  readonly cut?: readonly string[];
  readonly feed: Feed;
  readonly readout: Omit<Readout, 'shape'>;
  /** The shape of one image's output, before it is pooled. */
  readonly outputShape: readonly number[];
  /** The shape of one embedding. */
  readonly shape: readonly number[];
  readonly batchSize: number;
  /** Whether the graph takes no other batch size. */
  readonly fixedBatch: boolean;
  /** Whether an embedding was seen to depend on the rest of its batch. */
  readonly dependsOnBatch: boolean;
}

/** An embedding that moves by more than this share with its neighbour in the batch uses batch statistics. */
const BATCH_STATISTICS = 0.05;
/** Below that, and above rounding, lies dynamic quantisation, which is repeatable one image at a time. */
const ROUNDING = 1e-5;

export async function inspectEncoder(whole: Model, config: EncoderConfig): Promise<Inspection> {
  const cut = await cutFor(whole, config.output);
  const model = whole.cutTo(cut);
  const { inputs, outputs } = await model.signature();
  if (inputs.length !== 1) {
    throw new InputError(
      `an encoder takes images alone, and ${model.label} takes ${inputs.map(describe).join(' and ')}. ` +
        'If one of its outputs depends on the images alone, name that as "output". For a graph that takes a whole ' +
        'episode, use the scorer type "episode".',
    );
  }
  const input = pick('input', inputs, config.input);
  if (input.shape.length > 4) throw new InputError(`its input ${describe(input)} is not a batch of images.`);
  const output = pick('output', outputs, config.output).name;
  const feed: Feed = { ...imageFeed(config.preprocess ?? {}, input), input: input.name };
  const { channels, height, width, raw } = feed.plan;
  const fixed = input.shape[0] ?? undefined;
  const isLarge = height * width > 96 * 96;
  // On a CPU, large images gain nothing from a batch.
  const batchSize = fixed ?? (model.settings.device === 'cpu' && isLarge ? 1 : 16);

  const random = createRandom(0, 'inspection');
  const noise = (low: number, high: number): Float32Array =>
    new Float32Array(channels * height * width).map(
      () => (raw ? 255 : 1) * (low + (high - low) * random.next()),
    );
  const image = noise(0, 1);
  const rows = fixed ?? 2;
  const beside = async (neighbour: Float32Array) => {
    const images = [image, neighbour].slice(0, rows);
    const [first] = await runBatch(model, feed, images, [{ output }], rows);
    return first[output];
  };
  const outcomes = [await beside(noise(0, 0.2)), await beside(noise(0.5, 1))];
  const outputShape = outcomes[0].shape;
  if (isTokens(outputShape) && !config.pool) {
    throw new InputError(
      `its output is ${outputShape[0]} tokens of width ${outputShape[1]}. Say what to do with them: "pool": "cls" ` +
        'keeps the first, "mean" averages them, and "flatten" keeps them all.',
    );
  }
  const isAveragedMap = config.pool === 'mean' && outputShape.length >= 3;
  const layout = isAveragedMap
    ? (layoutOf(model.proto().graph, output) ?? likelyLayout(outputShape, feed.plan))
    : undefined;
  const readout = { output, pool: config.pool, layout };
  const [first, second] = outcomes.map((outcome) => pool(outcome, readout));
  const drift = relativeDistance(first, second);
  if (drift > BATCH_STATISTICS && !config.batchStatistics) {
    throw new InputError(
      'an image\'s embedding depends on the others in its batch. Set "batchStatistics": true on this encoder, ' +
        'or export the model in evaluation mode.',
    );
  }
  return {
    cut,
    feed,
    readout,
    outputShape,
    shape: config.pool ? [first.length] : outputShape,
    batchSize: fixed ?? (drift > ROUNDING ? 1 : batchSize),
    fixedBatch: fixed !== undefined,
    dependsOnBatch: drift > BATCH_STATISTICS,
  };
}

/** An inner tensor needs the graph cut there. So does the image tower of a graph that also takes text. */
async function cutFor(model: Model, output?: string): Promise<string[] | undefined> {
  const { inputs, outputs } = await model.signature();
  const names = outputs.map(({ name }) => name);
  if (output === undefined || (names.includes(output) && inputs.length === 1)) return undefined;
  const known = [...new Set([...names, ...tensorsIn(model.proto().graph).reverse()])];
  if (known.includes(output)) return [output];
  throw new InputError(unknownName('output', output, known));
}

function pick(side: 'input' | 'output', tensors: readonly TensorInfo[], name?: string): TensorInfo {
  if (name === undefined && tensors.length > 1) {
    throw new InputError(
      `its graph has several ${side}s: ${tensors.map(describe).join(', ')}. Name one as "${side}".`,
    );
  }
  const tensor = name === undefined ? tensors[0] : tensors.find((each) => each.name === name);
  if (tensor) return tensor;
  const known = tensors.map((each) => each.name);
  throw new InputError(unknownName(side, name ?? '', known));
}

function describe({ name, shape }: TensorInfo): string {
  return `"${name}" ${shapeText(shape)}`;
}

function relativeDistance(a: Float32Array, b: Float32Array): number {
  const difference = a.reduce((sum, value, i) => sum + (value - b[i]) ** 2, 0);
  return Math.sqrt(difference / (a.reduce((sum, value) => sum + value ** 2, 0) || 1));
}
