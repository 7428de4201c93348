/**
 * The encoders, each written once against an abstract set of layers. Run on tensors, a network trains; run on
 * tensor names, it writes its own ONNX graph. The n-th call of `conv` owns the n-th set of weights in both.
 */
import type { Variable } from '@tensorflow/tfjs-core';

/** Padding is PyTorch's usual `(kernel - 1) // 2` on every side. */
export interface Layers<T> {
  /** A convolution without bias, then batch normalisation. */
  conv(x: T, channels: number, kernel: number, stride: number): T;
  relu(x: T): T;
  /** Stride 2. A kernel of 3 is padded, so it must follow a `relu`: the padding may be zeros. */
  maxPool(x: T, kernel: 2 | 3): T;
  add(a: T, b: T): T;
  /** The mean over height and width: [images, channels]. */
  average(x: T): T;
  /** Scales each row of [images, width] to length 1. */
  unit(x: T): T;
}

export type Network = <T>(layers: Layers<T>, images: T) => T;

/** What training learns for one `conv`. */
export interface ConvWeights {
  /** [side, side, inputs, outputs]. The others are [outputs]. */
  readonly kernel: Variable;
  readonly scale: Variable;
  readonly offset: Variable;
  readonly mean: Variable;
  readonly variance: Variable;
}

export const BATCH_NORM_EPSILON = 1e-5;

export const paddingOf = (kernel: number): number => (kernel - 1) >> 1;

/** Four convolutions, for images of 16 pixels or more. A fifth suits new classes less well. */
export const conv4: Network = ({ conv, relu, maxPool, average, unit }, images) => {
  let x = images;
  // Pooling before the ReLU gives the same values for a quarter of its work.
  for (const channels of [32, 64, 128]) x = relu(maxPool(conv(x, channels, 3, 1), 2));
  return unit(average(relu(conv(x, 256, 3, 1))));
};

/** He et al., "Deep Residual Learning for Image Recognition" (2016), as torchvision builds it. */
export const resnet18: Network = ({ conv, relu, maxPool, add, average }, images) => {
  let x = maxPool(relu(conv(images, 64, 7, 2)), 3);
  for (const channels of [64, 128, 256, 512]) {
    for (const stride of channels === 64 ? [1, 1] : [2, 1]) {
      const residual = conv(relu(conv(x, channels, 3, stride)), channels, 3, 1);
      x = relu(add(residual, stride === 1 ? x : conv(x, channels, 1, stride)));
    }
  }
  return average(x);
};
