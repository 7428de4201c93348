import { InputError } from '@fewfold/core';
import { badImage, type ImageSource, LIMITS, roundToEven } from '@fewfold/datasets';
import { Decoder } from '../decode/decode.js';
import { extentOf } from '../decode/levels.js';
import { centreOf, cut, type Part, type Raster, toGray, turn } from '../decode/raster.js';
import { partOfJpeg, reducedJpeg } from './large-jpeg.js';
import { containedSize, type HeightWidth, type PixelPlan, resizedSize } from './plan.js';
import { resize } from './resize.js';

const { fround } = Math;
/** What each level of the channel at hand becomes. */
const table = new Float32Array(256);

/** The model's input for one image: [channels, height, width]. */
export function loadPixels(source: ImageSource, plan: PixelPlan): Promise<Float32Array> {
  return pixelsFrom(new Decoder(source), plan, false);
}

/** `loadPixels`, with a decoder that other plans may share. One full decode is cheaper than a part for each. */
export async function pixelsFrom(
  decoder: Decoder,
  plan: PixelPlan,
  isShared: boolean,
): Promise<Float32Array> {
  const { source } = decoder;
  const decoded = await decoder.orLess(plan, async (jpeg) => {
    if (plan.decode === 'reduced') return reducedJpeg(jpeg, source, plan);
    return isShared ? undefined : partOfJpeg(jpeg, source, plan);
  });
  return scaled(shaped(decoded, source, plan), plan);
}

/** The image as the model sees it before `mean` and `std`. With `bgr`, red and blue are swapped here too. */
export async function viewOf(source: ImageSource, plan: PixelPlan): Promise<Raster> {
  const planes = await loadPixels(source, { ...plan, raw: true });
  const { width, height, channels } = plan;
  const data = new Uint8Array(planes.length);
  for (let i = 0; i < data.length; i++)
    data[i] = planes[(i % channels) * width * height + Math.floor(i / channels)];
  return { width, height, channels, data };
}

/** The steps that work on 8-bit pixels. A grey image keeps its one channel, which gives the same values sooner. */
export function shaped(decoded: Part, source: ImageSource, plan: PixelPlan): Raster {
  let raster = decoded;
  if (plan.color === 'gray') raster = toGray(raster);
  if (plan.preCrop) raster = centreCrop(raster, plan.preCrop);
  if (plan.resize) {
    const image = raster.within ?? raster;
    const [height, width] = resizedSize([image.height, image.width], plan.resize);
    if (height * width > LIMITS.pixels) {
      throw badImage(
        source,
        `it is so long and thin that resizing gives ${width}x${height} pixels. Crop it.`,
      );
    }
    const window = plan.crop ? centreOf({ height, width }, plan.crop) : undefined;
    raster = resize(raster, width, height, plan.filter, window);
  }
  if (plan.pad) raster = padded(raster, plan.pad, plan);
  if (plan.crop) raster = centreCrop(raster, plan.crop);
  if (plan.transpose) raster = turn(raster, 'transpose');
  if (raster.height !== plan.height || raster.width !== plan.width) {
    throw new InputError(
      `"resize": ${plan.resize} sets only the short side, so image "${source.name}" becomes ` +
        `${raster.height}x${raster.width}, but the model takes ${plan.height}x${plan.width} (height x width). ` +
        'Add "crop", or write "resize" as [height, width].',
    );
  }
  return raster;
}

/** Pillow's `ImageOps.pad`. */
function padded(raster: Raster, size: HeightWidth, { filter }: PixelPlan): Raster {
  const [height, width] = containedSize([raster.height, raster.width], size);
  const [top, left] = [size[0] - height, size[1] - width].map((spare) => -roundToEven(spare / 2));
  const contained = resize(raster, width, height, filter);
  return cut(contained, { top, left, height: size[0], width: size[1] });
}

/** torchvision's `CenterCrop`: an image that is too small is padded with black, and the odd pixel of that goes last. */
function centreCrop(raster: Raster, [height, width]: HeightWidth): Raster {
  const offsetOf = (spare: number) => (spare > 0 ? roundToEven(spare / 2) : Math.trunc(spare / 2));
  const [top, left] = [raster.height - height, raster.width - width].map(offsetOf);
  return cut(raster, { top, left, height, width });
}

/** The steps that follow `shaped`. It rounds to float32 after each, as PyTorch does. */
export function scaled(raster: Raster, plan: PixelPlan): Float32Array {
  const { data, channels } = raster;
  const [low, high] = plan.scale === 'unit' ? [0, 255] : extentOf(raster);
  const span = high - low || 1; // a blank image has no range, and becomes 0
  const area = plan.height * plan.width;
  const pixels = new Float32Array(plan.channels * area);
  for (let c = 0; c < plan.channels; c++) {
    const mean = fround(plan.mean[c]);
    const std = fround(plan.std[c]);
    for (let level = low; level <= high; level++) {
      const unit = fround((level - low) / span);
      const value = plan.invert ? fround(1 - unit) : unit;
      table[level] = plan.raw ? Math.round(value * 255) : fround(value - mean) / std;
    }
    const channel = plan.color === 'bgr' ? 2 - c : c;
    let at = channels === 1 ? 0 : channel;
    for (let i = c * area; at < data.length; i++, at += channels) pixels[i] = table[data[at]];
  }
  return pixels;
}
