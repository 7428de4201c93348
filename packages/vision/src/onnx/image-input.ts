import { InputError, type Preprocess, type TensorInfo } from '@fewfold/core';
import { type PixelPlan, planPreprocess } from '../preprocess/plan.js';
import { shapeText } from './session.js';

/** How images become one input of a graph. */
export interface ImageFeed {
  readonly plan: PixelPlan;
  readonly channelsLast: boolean;
}

export interface Feed extends ImageFeed {
  readonly input: string;
}

/** Reads the layout and the size from the last three axes of an input. */
export function imageFeed(preprocess: Preprocess, input?: TensorInfo): ImageFeed {
  if (!input) return { plan: planPreprocess(preprocess), channelsLast: false };
  const [a, b, c] = input.shape.slice(-3).map((size) => size ?? undefined);
  const isChannels = (size?: number): boolean => size === 1 || size === 3;
  const channelsLast = !isChannels(a) && isChannels(c);
  const [channels, height, width] = channelsLast ? [c, a, b] : [a, b, c];
  if (
    (input.shape.length > 0 && input.shape.length < 4) ||
    (channels !== undefined && !isChannels(channels))
  ) {
    throw new InputError(
      `the input "${input.name}" has the shape ${shapeText(input.shape)}, which is not a batch of images with ` +
        '1 or 3 channels. Is this file a head, and not an encoder?',
    );
  }
  return {
    plan: planPreprocess(preprocess, { channels, height, width, raw: input.type === 'uint8' }),
    channelsLast,
  };
}

export function imageShape({ plan: { channels, height, width }, channelsLast }: ImageFeed): number[] {
  return channelsLast ? [height, width, channels] : [channels, height, width];
}

/** [channels, height, width] in the feed's layout. */
export function arrange(pixels: Float32Array, { plan, channelsLast }: ImageFeed): Float32Array {
  const { channels, height, width } = plan;
  if (!channelsLast) return pixels;
  const area = height * width;
  const interleaved = new Float32Array(pixels.length);
  for (let c = 0; c < channels; c++) {
    for (let i = 0; i < area; i++) interleaved[i * channels + c] = pixels[c * area + i];
  }
  return interleaved;
}
