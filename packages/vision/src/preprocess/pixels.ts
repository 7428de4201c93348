import { InputError, memo } from '@fewfold/core';
import { badImage, type ImageSource, LIMITS, roundToEven } from '@fewfold/datasets';
import { Decoder } from '../decode/decode.js';
import { cut, type Part, type Raster, TURNS, toGray, turn, type Window } from '../decode/raster.js';
import { containedSize, type HeightWidth, type PixelPlan, resizedSize } from './plan.js';
import { resize, sourceOfWindow } from './resize.js';

const { fround } = Math;

/** The model's input for one image: [channels, height, width]. */
export function loadPixels(source: ImageSource, plan: PixelPlan): Promise<Float32Array> {
  return pixelsFrom(new Decoder(source), plan, false);
}

/** `loadPixels`, with a decoder that other plans may share. */
export async function pixelsFrom(
  decoder: Decoder,
  plan: PixelPlan,
  isShared: boolean,
): Promise<Float32Array> {
  return pixelsOf(await decodeFor(decoder, plan, isShared), decoder.source, plan);
}

/** As little of the image as the plan needs. One full decode is cheaper than a part for each of several plans. */
function decodeFor(decoder: Decoder, plan: PixelPlan, isShared: boolean): Promise<Part> {
  const { decode, preCrop, resize, filter, crop, pad } = plan;
  const sizeFor = (size: HeightWidth) => (pad ? containedSize(size, pad) : resizedSize(size, resize ?? size));
  // Both sizes are fixed points, so `shaped` does not resize a reduced image again.
  if (decode === 'reduced') return decoder.reduced(plan, { sizeFor, filter });
  if (isShared || preCrop || !resize || !crop) return decoder.full(plan);
  return decoder.part(plan, ([height, width]) => {
    const to = sizeFor([height, width]);
    if (to[0] * to[1] > LIMITS.pixels) return { top: 0, left: 0, height, width }; // `shaped` refuses it
    return sourceOfWindow({ height, width }, to[1], to[0], filter, windowOf(to, crop));
  });
}

/** `loadPixels` of an image that is decoded already. It leaves `decoded` as it is. */
export function pixelsOf(decoded: Part, source: ImageSource, plan: PixelPlan): Float32Array {
  const raster = shaped(decoded, source, plan);
  const tables = tablesOf(raster, plan);
  const { data, channels } = raster;
  const area = plan.height * plan.width;
  const pixels = new Float32Array(plan.channels * area);
  for (let c = 0; c < plan.channels; c++) {
    const table = tables[c];
    let at = channels === 1 ? 0 : plan.color === 'bgr' ? 2 - c : c;
    for (let i = c * area; at < data.length; i++, at += channels) pixels[i] = table[data[at]];
  }
  return pixels;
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
function shaped(decoded: Part, source: ImageSource, plan: PixelPlan): Raster {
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
    const window = plan.crop ? windowOf([height, width], plan.crop) : undefined;
    raster = resize(raster, width, height, plan.filter, window);
  }
  if (plan.pad) raster = padded(raster, plan.pad, plan);
  if (plan.crop) raster = centreCrop(raster, plan.crop);
  if (plan.transpose) raster = turn(raster, TURNS.transpose);
  if (raster.height !== plan.height || raster.width !== plan.width) {
    throw new InputError(
      `"resize": ${plan.resize} sets only the short side, so image "${source.name}" becomes ` +
        `${raster.height}x${raster.width}, but the model takes ${plan.height}x${plan.width} (height x width). ` +
        'Add "crop", or write "resize" as [height, width].',
    );
  }
  return raster;
}

/** The part of an image of this size that a centre crop keeps. */
function windowOf(size: HeightWidth, crop: HeightWidth): Window {
  const [top, left] = size.map((side, axis) => Math.max(0, cropOffset(side, crop[axis])));
  return { top, left, height: Math.min(size[0], crop[0]), width: Math.min(size[1], crop[1]) };
}

/** Pillow's `ImageOps.pad`. */
function padded(raster: Raster, size: HeightWidth, { filter }: PixelPlan): Raster {
  const [height, width] = containedSize([raster.height, raster.width], size);
  const [top, left] = [size[0] - height, size[1] - width].map((spare) => -roundToEven(spare / 2));
  return cut(resize(raster, width, height, filter), { top, left, height: size[0], width: size[1] });
}

/** torchvision's `CenterCrop`: an image that is too small is padded with black. */
function centreCrop(raster: Raster, [height, width]: HeightWidth): Raster {
  const [top, left] = [cropOffset(raster.height, height), cropOffset(raster.width, width)];
  return cut(raster, { top, left, height, width });
}

/** A negative offset is padding, of which the odd pixel goes last. */
function cropOffset(size: number, crop: number): number {
  return size > crop ? roundToEven((size - crop) / 2) : Math.trunc((size - crop) / 2);
}

const unitTables = new WeakMap<PixelPlan, Float32Array[]>();

/** For each channel, what each of the 256 levels becomes. */
function tablesOf({ data }: Raster, plan: PixelPlan): Float32Array[] {
  if (plan.scale === 'unit') return memo(unitTables, plan, () => tabulate(0, 255, plan));
  let [low, high] = [255, 0];
  for (let i = 0; i < data.length; i++) {
    if (data[i] < low) low = data[i];
    if (data[i] > high) high = data[i];
  }
  return tabulate(low, high, plan);
}

/** Rounds to float32 after each step, as PyTorch does. */
function tabulate(low: number, high: number, { mean, std, invert, raw }: PixelPlan): Float32Array[] {
  return mean.map((_, c) => {
    const table = new Float32Array(256);
    for (let level = low; level <= high; level++) {
      const unit = fround((level - low) / (high - low || 1)); // a blank image has no range, and becomes 0
      const value = invert ? fround(1 - unit) : unit;
      table[level] = raw ? Math.round(value * 255) : fround(value - fround(mean[c])) / fround(std[c]);
    }
    return table;
  });
}
