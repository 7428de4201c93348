import { InputError, type Preprocess, type PreprocessSteps, type Size, unknownName } from '@fewfold/core';
import { LIMITS, roundToEven } from '@fewfold/datasets';
import { PRESETS } from './presets.js';

export type HeightWidth = readonly [height: number, width: number];

/** What a graph fixes about its images. A missing size is a dynamic axis. */
export interface ImageInput {
  readonly channels?: number;
  readonly height?: number;
  readonly width?: number;
  /** A uint8 input, which takes pixels from 0 to 255. */
  readonly raw?: boolean;
}

/** Everything that determines the pixels, as plain JSON. It is hashed into the keys of the cache. */
export interface PixelPlan
  extends Required<
    Omit<PreprocessSteps, 'preset' | 'decode' | 'range' | 'preCrop' | 'resize' | 'crop' | 'pad'>
  > {
  /** Raised whenever the same steps come to give other pixels. */
  readonly version: 1;
  readonly channels: 1 | 3;
  readonly height: number;
  readonly width: number;
  readonly raw: boolean;
  readonly preCrop: HeightWidth | null;
  readonly resize: Size | null;
  readonly crop: HeightWidth | null;
  /** These three are absent unless given, so that a plan without them keeps its hash. */
  readonly decode?: 'reduced';
  readonly range?: PreprocessSteps['range'];
  readonly pad?: HeightWidth;
}

/** Resolves a preset and the defaults against a graph's input. */
export function planPreprocess(preprocess: Preprocess, input: ImageInput = {}): PixelPlan {
  const steps = withPreset(typeof preprocess === 'string' ? { preset: preprocess } : preprocess);
  const color = steps.color ?? (input.channels === 1 ? 'gray' : 'rgb');
  const channels = color === 'gray' ? 1 : 3;
  if (input.channels !== undefined && input.channels !== channels) {
    throw new InputError(
      `the model takes images of ${input.channels} ${input.channels === 1 ? 'channel' : 'channels'}, but "color": "${color}" ` +
        `gives ${channels}. Use "gray" for 1 channel, and "rgb" or "bgr" for 3.`,
    );
  }
  if (input.raw && (steps.mean || steps.std)) {
    throw new InputError(
      'the model takes uint8 pixels from 0 to 255, so "mean" and "std" cannot apply. ' +
        'Write "preprocess" without them, and without a preset that has them.',
    );
  }
  if (steps.std?.includes(0)) throw new InputError('"std" holds a 0, and pixels are divided by it.');
  const { range } = steps;
  if (range && !(range[0] < range[1]))
    throw new InputError(
      `"range" is [${range.join(', ')}]. Give the lower value first; "invert" swaps black and white.`,
    );
  const geometry = planGeometry(steps, input);
  const isReduced = steps.decode === 'reduced';
  if (isReduced && (geometry.preCrop || !(geometry.resize || geometry.pad))) {
    throw new InputError(
      `"${geometry.preCrop ? 'preCrop' : 'crop'}" cuts the image at its full size, so "decode": "reduced" cannot ` +
        'apply. Remove "decode".',
    );
  }
  return {
    version: 1,
    ...(isReduced && { decode: 'reduced' }),
    ...(range && { range }),
    channels,
    ...geometry,
    raw: input.raw ?? false,
    orient: steps.orient ?? true,
    background: steps.background ?? 'white',
    color,
    filter: steps.filter ?? 'bilinear',
    transpose: steps.transpose ?? false,
    scale: steps.scale ?? 'unit',
    invert: steps.invert ?? false,
    mean: perChannel('mean', steps.mean ?? [0], channels),
    std: perChannel('std', steps.std ?? [1], channels),
  };
}

/** The size after `resize`. As in torchvision, the long side is rounded down. */
export function resizedSize([height, width]: HeightWidth, size: Size): HeightWidth {
  if (typeof size !== 'number') return size;
  const long = Math.floor((size * Math.max(height, width)) / Math.min(height, width));
  return height <= width ? [size, long] : [long, size];
}

/** The size at which an image just fits inside another, as in Pillow's `ImageOps.contain`. */
export function containedSize([height, width]: HeightWidth, [most, widest]: HeightWidth): HeightWidth {
  return width / height > widest / most
    ? [Math.max(1, roundToEven((height / width) * widest)), widest]
    : [most, Math.max(1, roundToEven((width / height) * most))];
}

function withPreset({ preset, ...steps }: PreprocessSteps): PreprocessSteps {
  if (preset === undefined) return steps;
  if (!Object.hasOwn(PRESETS, preset))
    throw new InputError(unknownName('preset', preset, Object.keys(PRESETS)));
  const given = Object.entries(steps).filter(([, value]) => value !== undefined);
  const { preCrop, resize, crop, ...uncut } = PRESETS[preset];
  return { ...(steps.pad === undefined ? PRESETS[preset] : uncut), ...Object.fromEntries(given) };
}

function planGeometry(steps: PreprocessSteps, input: ImageInput) {
  const turned = ([a, b]: HeightWidth): HeightWidth => (steps.transpose ? [b, a] : [a, b]);
  const wanted = input.height && input.width ? turned([input.height, input.width]) : null;
  const [preCrop, crop, pad] = [steps.preCrop, steps.crop, steps.pad].map(pairOf);
  if (pad && (crop || steps.resize)) {
    throw new InputError(
      `"pad" sets the size by itself, so "${crop ? 'crop' : 'resize'}" cannot apply. Remove one.`,
    );
  }
  // After a resize to the graph's size, a crop would have nothing to cut.
  const resize = steps.resize ?? (crop || pad ? null : wanted);
  const size = pad ?? crop ?? sizeBeforeCrop(preCrop, resize, wanted);
  const [height, width] = turned(size);
  if ((input.height ?? height) !== height || (input.width ?? width) !== width) {
    throw new InputError(
      `the model takes images of ${input.height ?? 'any'}x${input.width ?? 'any'} (height x width), but ` +
        `"preprocess" gives ${height}x${width}. Change "${pad ? 'pad' : crop ? 'crop' : 'resize'}".`,
    );
  }
  if ([size, preCrop, pairOf(resize)].some((pair) => pair && pair[0] * pair[1] > LIMITS.pixels)) {
    throw new InputError(
      `a size in "preprocess" is too large: the limit is ${LIMITS.pixels / 1e6} megapixels.`,
    );
  }
  return { height, width, preCrop, resize, crop, ...(pad && { pad }) };
}

function sizeBeforeCrop(
  preCrop: HeightWidth | null,
  resize: Size | null,
  wanted: HeightWidth | null,
): HeightWidth {
  if (preCrop) return resize === null ? preCrop : resizedSize(preCrop, resize);
  if (resize === null) {
    throw new InputError(
      'the model takes images of any size, so "preprocess" must give one. Add "resize": [height, width], or a preset.',
    );
  }
  if (typeof resize !== 'number') return resize;
  // Right for images that already have the graph's shape. Any other is refused when it is loaded.
  if (wanted && Math.min(...wanted) === resize) return wanted;
  throw new InputError(
    `"resize": ${resize} sets only the short side, so images have no fixed size. ` +
      `Add "crop": ${JSON.stringify(wanted ?? resize)}, or write "resize": ${JSON.stringify(wanted ?? [resize, resize])}.`,
  );
}

function pairOf(size: Size | null | undefined): HeightWidth | null {
  return typeof size === 'number' ? [size, size] : (size ?? null);
}

function perChannel(key: string, values: readonly number[], channels: number): readonly number[] {
  if (values.length === channels) return values;
  if (values.length === 1) return Array(channels).fill(values[0]);
  throw new InputError(
    `"${key}" has ${values.length} values, but the images have ${channels === 1 ? '1 channel' : '3 channels'}. Give one value, or one per channel.`,
  );
}
