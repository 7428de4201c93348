import { totalmem } from 'node:os';
import {
  InputError,
  inLanes,
  labelsOf,
  type PreprocessSteps,
  type Reporter,
  type Split,
} from '@fewfold/core';
import { sourceOf } from '@fewfold/datasets';
import { decodeImage, planPreprocess, viewOf } from '@fewfold/vision';

export interface ImageShape {
  /** The side of the square. */
  readonly size: number;
  readonly channels: number;
}

export interface ImageFormat extends ImageShape {
  /** Per channel, of values in [0, 1]. */
  readonly mean: readonly number[];
  readonly std: readonly number[];
}

/** Decoded images with their classes. They stay bytes until a batch needs them. */
export interface ImageSet extends ImageShape {
  /** Each [size, size, channels]. */
  readonly pixels: readonly Uint8Array[];
  readonly labels: readonly number[];
  readonly classes: number;
}

/** The steps of `preprocess` that make an image of this shape. */
export function geometryOf({ size, channels }: ImageShape, range?: Reading['range']): PreprocessSteps {
  return { ...(range && { range }), color: channels === 1 ? 'gray' : 'rgb', resize: size, crop: size };
}

/** The largest short side among the first images of a few classes. */
export async function shortSideOf(split: Split): Promise<number> {
  const rasters = await inLanes(split.slice(0, 8), 1, ({ images }) => decodeImage(sourceOf(images[0])));
  return Math.max(...rasters.map(({ height, width }) => Math.min(height, width)));
}

export interface Reading extends Pick<PreprocessSteps, 'range'> {
  readonly threads: number;
  readonly reporter: Reporter;
}

export async function loadImages(
  name: string,
  split: Split,
  shape: ImageShape,
  reading: Reading,
): Promise<ImageSet> {
  const { threads, reporter, range } = reading;
  const classes = split.map(({ images }) => images);
  const images = classes.flat();
  checkMemory(images.length, shape);
  const plan = planPreprocess(geometryOf(shape, range));
  const progress = reporter.progress(`Reading ${name} images`, images.length);
  try {
    const pixels = await inLanes(images, threads, async (image) => {
      const { data } = await viewOf(sourceOf(image), plan);
      progress.advance(1);
      return data;
    });
    return { ...shape, pixels, labels: labelsOf(classes), classes: classes.length };
  } finally {
    progress.finish();
  }
}

/** Half of the memory is left to TensorFlow and to the rest of the machine. */
function checkMemory(images: number, { size, channels }: ImageShape): void {
  const limit = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY) / 2;
  const needed = images * size * size * channels;
  if (needed <= limit) return;
  const gib = (bytes: number) => `${(bytes / 2 ** 30).toFixed(1)} GiB`;
  throw new InputError(
    `${images} images of ${size}x${size} pixels take ${gib(needed)}, and pretrain holds at most ${gib(limit)}, ` +
      'half of the memory. Lower --size, or train on fewer images.',
  );
}

/** One channel in place of three, where no image has colour. */
export function withoutIdleColour(set: ImageSet): ImageSet {
  const isGrey = (rgb: Uint8Array) => rgb.every((value, i) => value === rgb[i - (i % 3)]);
  if (!set.pixels.every(isGrey)) return set;
  const pixels = set.pixels.map((rgb) => new Uint8Array(rgb.length / 3).map((_, i) => rgb[3 * i]));
  return { ...set, channels: 1, pixels };
}

/** Rounded to four places, so that adapters.json holds exactly what training used. */
export function normalisationOf({ pixels, channels, size }: ImageSet): Pick<ImageFormat, 'mean' | 'std'> {
  const count = pixels.length * size * size;
  const round = (bytes: number) => Math.round((bytes / 255) * 1e4) / 1e4;
  const [mean, std]: number[][] = [[], []];
  for (let channel = 0; channel < channels; channel++) {
    let [sum, squares] = [0, 0];
    for (const image of pixels) {
      for (let i = channel; i < image.length; i += channels) {
        sum += image[i];
        squares += image[i] * image[i];
      }
    }
    mean.push(round(sum / count));
    // A channel may be constant; one grey level stands in for its deviation.
    std.push(round(Math.sqrt(Math.max(squares / count - (sum / count) ** 2, 1))));
  }
  return { mean, std };
}
