// Batch normalisation for training. TensorFlow.js builds its gradient from dozens of element-wise passes, which
// take longer than the convolutions between them; libtensorflow has a single kernel.
import type { GradSaveFunc, Tensor } from '@tensorflow/tfjs-core';
import { nativeBackendOf, type TensorFlow } from './backend.js';
import { BATCH_NORM_EPSILON, type ConvWeights } from './networks.js';

/** The share of each batch in the running statistics, as in PyTorch. */
const MOMENTUM = 0.1;

/** Normalises [images, height, width, channels] by its own statistics, and moves the running ones toward them. */
export function trainingBatchNorm(tf: TensorFlow, input: Tensor, weights: ConvWeights): Tensor {
  const backend = nativeBackendOf(tf);
  const { TF_ATTR_TYPE, TF_ATTR_FLOAT, TF_ATTR_BOOL, TF_FLOAT } = backend.binding;
  const attributes = [
    { name: 'T', type: TF_ATTR_TYPE, value: TF_FLOAT },
    { name: 'U', type: TF_ATTR_TYPE, value: TF_FLOAT },
    { name: 'epsilon', type: TF_ATTR_FLOAT, value: BATCH_NORM_EPSILON },
    { name: 'is_training', type: TF_ATTR_BOOL, value: true },
  ];
  const momentum = { name: 'exponential_avg_factor', type: TF_ATTR_FLOAT, value: MOMENTUM };
  return tf.customGrad((...args) => {
    const [x, scale, offset, save] = args as [Tensor, Tensor, Tensor, GradSaveFunc];
    const [value, mean, variance, ...reserved] = backend.executeMultipleOutputs(
      'FusedBatchNormV3',
      [...attributes, momentum],
      [x, scale, offset, weights.mean, weights.variance],
      6,
    );
    weights.mean.assign(mean);
    weights.variance.assign(variance);
    save([x, scale, ...reserved]);
    const gradFunc = (dy: Tensor, saved: Tensor[]) =>
      backend.executeMultipleOutputs('FusedBatchNormGradV3', attributes, [dy, ...saved], 5).slice(0, 3);
    return { value, gradFunc };
  })(input, weights.scale, weights.offset);
}

/** `tf.relu`'s own gradient builds an array of ones in JavaScript, and copies it to the device, in every step. */
export function trainingRelu(tf: TensorFlow, input: Tensor): Tensor {
  return tf.customGrad((...args) => {
    const [x, save] = args as [Tensor, GradSaveFunc];
    const value = tf.relu(x);
    save([value]);
    return { value, gradFunc: (dy: Tensor, [y]: Tensor[]) => tf.mul(dy, tf.sign(y)) };
  })(input);
}
