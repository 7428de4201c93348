// Two ways to decode less of a JPEG than all of it. Each gives `undefined` where it does not apply.
import { type ImageSource, LIMITS } from '@fewfold/datasets';
import { asBuffer } from '@fewfold/datasets/buffers';
import { centreOf, type Part, type Raster } from '../decode/raster.js';
import { openWithSharp } from '../decode/sharp.js';
import { isSmallJpeg } from '../decode/small-jpeg.js';
import { containedSize, type HeightWidth, type PixelPlan, resizedSize } from './plan.js';
import { sourceOfWindow } from './resize.js';

/** sharp's names for Pillow's filters. */
const KERNELS = { bilinear: 'linear', bicubic: 'cubic', lanczos: 'lanczos3', nearest: 'nearest' } as const;
/** sharp decodes at half the size from here on. */
const LEAST_SHRINK = 3;

/**
 * The image at the plan's size, by way of libjpeg's decoding at a half, a quarter or an eighth, which skips most of
 * the inverse DCT. sharp does not do that for an image that is too small, or CMYK.
 */
export async function reducedJpeg(
  bytes: Uint8Array,
  { rotation }: ImageSource,
  { orient, pad, resize, filter }: PixelPlan,
): Promise<Raster | undefined> {
  const { image, size, space, samples } = await openWithSharp(bytes, 'jpeg', orient);
  const isTurned = rotation === 90 || rotation === 270;
  const turned = ([a, b]: HeightWidth): HeightWidth => (isTurned ? [b, a] : [a, b]);
  const from = turned([size.height, size.width]);
  // Both sizes are fixed points, so the later steps do not resize it again.
  const to = pad ? containedSize(from, pad) : resizedSize(from, resize ?? from);
  const [height, width] = turned(to);
  const shrink = Math.min(size.height / height, size.width / width);
  if (space === 'cmyk' || shrink < LEAST_SHRINK) return undefined;
  image.resize(width, height, { fit: 'fill', kernel: KERNELS[filter] });
  return (await samples()) as Raster;
}

/** The part that the plan's crop draws on. Storing the rest would take a quarter of a large photo's time. */
export async function partOfJpeg(
  bytes: Uint8Array,
  { rotation }: ImageSource,
  { orient, preCrop, resize, filter, crop }: PixelPlan,
): Promise<Part | undefined> {
  if (rotation || preCrop || !resize || !crop || isSmallJpeg(asBuffer(bytes))) return undefined;
  const { image, size, samples } = await openWithSharp(bytes, 'jpeg', orient);
  const [height, width] = resizedSize([size.height, size.width], resize);
  if (height * width > LIMITS.pixels) return undefined; // a later step refuses it
  const resized = { height, width };
  const window = sourceOfWindow(size, resized, filter, centreOf(resized, crop));
  // Down to the last row, so that a file that is cut short is still found out.
  image.extract({ ...window, height: size.height - window.top });
  return { ...((await samples()) as Raster), within: { ...window, ...size } };
}
