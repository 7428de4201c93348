import { type EncoderConfig, InputError, type Tensor } from '@fewfold/core';
import { shapeText } from '../onnx/session.js';

export type Pooling = NonNullable<EncoderConfig['pool']>;

/** One image's output, as [D], [T, D] or a map, to its embedding. */
export function pool({ shape, data }: Tensor, pooling?: Pooling): Tensor {
  const isTokens = shape.length === 2 && shape[0] > 1 && shape[1] > 1;
  if (isTokens && !pooling) {
    throw new InputError(
      `its output is ${shape[0]} tokens of width ${shape[1]}. Say what to do with them: "pool": "cls" keeps the ` +
        'first, "mean" averages them, and "flatten" keeps them all.',
    );
  }
  if (!pooling) return { shape, data };
  if (pooling === 'flatten' || (shape.length < 3 && !isTokens)) return { shape: [data.length], data };
  if (pooling === 'cls') {
    if (!isTokens)
      throw new InputError(`"pool": "cls" needs tokens, and its output is a map, ${shapeText(shape)}.`);
    return { shape: [shape[1]], data: data.subarray(0, shape[1]) };
  }
  // Maps are square, which tells [h, w, C] from [C, h, w].
  const channelsLast = isTokens || (shape[0] === shape[1] && shape[1] !== shape[2]);
  const channels = channelsLast ? shape[shape.length - 1] : shape[0];
  const positions = data.length / channels;
  const [channelStep, positionStep] = channelsLast ? [1, channels] : [positions, 1];
  const mean = new Float32Array(channels);
  for (let c = 0; c < channels; c++) {
    let sum = 0;
    for (let p = 0; p < positions; p++) sum += data[c * channelStep + p * positionStep];
    mean[c] = sum / positions;
  }
  return { shape: [channels], data: mean };
}
