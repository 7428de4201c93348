import { type Random, rowsOf, type Vector } from '@fewfold/core';
import type { Scalar, Tensor, Tensor2D, Tensor4D, Variable } from '@tensorflow/tfjs-core';
import type { TensorFlow } from './backend.js';
import { trainingBatchNorm, trainingRelu } from './fused.js';
import type { ImageShape } from './images.js';
import { BATCH_NORM_EPSILON, type ConvWeights, type Layers, paddingOf } from './networks.js';
import type { Recipe } from './recipes.js';

const MOMENTUM = 0.9;

/** An encoder with a classifier on top, and SGD. Pixels are normalised, [images, height, width, channels]. */
export class Learner {
  /** The length of an embedding. */
  readonly width: number;
  /** The encoder's weights, in the order of the network's `conv` calls. */
  readonly convs: ConvWeights[] = [];
  readonly #classifier: Variable;
  readonly #variables: Variable[] = [];
  readonly #velocities = new Map<Variable, Variable>();

  constructor(
    private readonly tf: TensorFlow,
    private readonly recipe: Recipe,
    private readonly shape: ImageShape,
    classes: number,
    private readonly random: Random,
  ) {
    // The first pass through the network creates its weights.
    this.width = this.embed(new Float32Array(shape.size ** 2 * shape.channels))[0].length;
    this.#classifier = this.#variable([this.width, classes], () => random.normal() / Math.sqrt(this.width));
    for (const weight of this.#variables.filter(({ trainable }) => trainable)) {
      const velocity = this.#variable(weight.shape, () => 0, false);
      this.#velocities.set(weight, velocity);
    }
  }

  /** Learns from one batch, and returns its loss. */
  step(pixels: Float32Array, labels: Int32Array, learningRate: number): number {
    const { tf } = this;
    return tf.tidy(() => {
      const loss = () => this.#loss(this.#encode(pixels, true), labels);
      const { value, grads } = tf.variableGrads(loss, [...this.#velocities.keys()]);
      for (const [weight, velocity] of this.#velocities) {
        const decay = tf.mul(weight, this.recipe.weightDecay);
        velocity.assign(tf.addN([tf.mul(velocity, MOMENTUM), grads[weight.name], decay]));
        weight.assign(tf.sub(weight, tf.mul(velocity, learningRate)));
      }
      return value.dataSync()[0];
    });
  }

  embed(pixels: Float32Array): Vector[] {
    const embeddings = this.tf.tidy(() => this.#encode(pixels, false));
    const [rows, cols] = embeddings.shape;
    const data = embeddings.dataSync<'float32'>();
    embeddings.dispose();
    return rowsOf({ rows, cols, data });
  }

  /** All that training changes. */
  state(): Float32Array[] {
    return this.#variables.map((variable) => variable.dataSync<'float32'>());
  }

  restore(state: readonly Float32Array[]): void {
    this.#variables.forEach((variable, i) => {
      this.tf.tidy(() => variable.assign(this.tf.tensor(state[i], variable.shape)));
    });
  }

  dispose(): void {
    this.tf.dispose(this.#variables);
  }

  #loss(embeddings: Tensor2D, labels: Int32Array): Scalar {
    const { tf } = this;
    const { cosineScale } = this.recipe;
    const classifier = cosineScale ? tf.mul(this.#unit(this.#classifier, 0), cosineScale) : this.#classifier;
    const logits = tf.matMul<Tensor2D>(embeddings, classifier);
    return tf.losses.softmaxCrossEntropy(tf.oneHot(tf.tensor1d(labels, 'int32'), logits.shape[1]), logits);
  }

  #encode(pixels: Float32Array, training: boolean): Tensor2D {
    const { tf } = this;
    const pad = (x: Tensor, kernel: number) => {
      const both: [number, number] = [paddingOf(kernel), paddingOf(kernel)];
      return (both[0] === 0 ? x : tf.pad(x, [[0, 0], both, both, [0, 0]])) as Tensor4D;
    };
    let next = 0;
    const layers: Layers<Tensor> = {
      conv: (x, channels, kernel, stride) => {
        const weights = this.convs[next++] ?? this.#createConv(kernel, (x as Tensor4D).shape[3], channels);
        const filter = weights.kernel as Tensor as Tensor4D;
        // With a stride, TensorFlow's own padding is lopsided.
        const y =
          stride === 1
            ? tf.conv2d(x as Tensor4D, filter, 1, 'same')
            : tf.conv2d(pad(x, kernel), filter, stride, 'valid');
        if (training) return trainingBatchNorm(tf, y, weights);
        const { mean, variance, offset, scale } = weights;
        return tf.batchNorm(y, mean, variance, offset, scale, BATCH_NORM_EPSILON);
      },
      relu: (x) => (training ? trainingRelu(tf, x) : tf.relu(x)),
      maxPool: (x, kernel) => tf.maxPool(pad(x, kernel), kernel, 2, 'valid'),
      add: tf.add,
      average: (x) => tf.mean(x, [1, 2]),
      unit: (x) => this.#unit(x, 1),
    };
    const { size, channels } = this.shape;
    const images = tf.tensor4d(pixels, [pixels.length / (size * size * channels), size, size, channels]);
    return this.recipe.network(layers, images) as Tensor2D;
  }

  #unit(x: Tensor, axis: number): Tensor {
    const { tf } = this;
    return tf.mul(x, tf.rsqrt(tf.add(tf.sum(tf.square(x), axis, true), 1e-24)));
  }

  #createConv(kernel: number, inputs: number, outputs: number): ConvWeights {
    const deviation = Math.sqrt(2 / (kernel * kernel * outputs)); // He's, by fan-out, as in torchvision
    const weights = {
      kernel: this.#variable([kernel, kernel, inputs, outputs], () => deviation * this.random.normal()),
      scale: this.#variable([outputs], () => 1),
      offset: this.#variable([outputs], () => 0),
      mean: this.#variable([outputs], () => 0, false),
      variance: this.#variable([outputs], () => 1, false),
    };
    this.convs.push(weights);
    return weights;
  }

  #variable(shape: number[], value: () => number, trainable = true): Variable {
    const { tf } = this;
    const values = new Float32Array(tf.util.sizeFromShape(shape)).map(value);
    const variable = tf.tidy(() => tf.variable(tf.tensor(values, shape), trainable));
    this.#variables.push(variable);
    return variable;
  }
}
