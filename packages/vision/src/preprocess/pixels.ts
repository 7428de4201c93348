import { InputError } from '@fewfold/core';
import { decodeImage } from '../decode/decode.js';
import { type Raster, TURNS, toGray, turn } from '../decode/raster.js';
import type { ImageSource } from '../image-source.js';
import { type HeightWidth, type PixelPlan, resizedSize } from './plan.js';
import { resize } from './resize.js';

const { fround } = Math;

/** The model's input for one image: [channels, height, width]. */
export async function loadPixels(source: ImageSource, plan: PixelPlan): Promise<Float32Array> {
  const raster = await loadShaped(source, plan);
  const levels = levelsOf(raster, plan);
  const area = plan.height * plan.width;
  const pixels = new Float32Array(plan.channels * area);
  const { data, channels: step } = raster;
  for (let c = 0; c < plan.channels; c++) {
    const [mean, std] = [fround(plan.mean[c]), fround(plan.std[c])];
    const table = levels.map((level) => (plan.raw ? Math.round(level * 255) : fround(level - mean) / std));
    for (let i = 0, at = bandOf(c, raster, plan); i < area; i++, at += step)
      pixels[c * area + i] = table[data[at]];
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
async function loadShaped(source: ImageSource, plan: PixelPlan): Promise<Raster> {
  let raster = await decodeImage(source, plan);
  if (plan.color === 'gray') raster = toGray(raster);
  if (plan.preCrop) raster = centreCrop(raster, plan.preCrop);
  if (plan.resize) {
    const [height, width] = resizedSize([raster.height, raster.width], plan.resize);
    raster = resize(raster, width, height, plan.filter);
  }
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

/** torchvision's `CenterCrop`: an image that is too small is padded with black. */
function centreCrop(raster: Raster, [height, width]: HeightWidth): Raster {
  const { channels } = raster;
  const [top, left] = [cropOffset(raster.height, height), cropOffset(raster.width, width)];
  const length = Math.min(width, raster.width) * channels;
  const data = new Uint8Array(height * width * channels);
  for (let y = Math.max(0, -top); y < Math.min(height, raster.height - top); y++) {
    const from = ((y + top) * raster.width + Math.max(0, left)) * channels;
    data.set(raster.data.subarray(from, from + length), (y * width + Math.max(0, -left)) * channels);
  }
  return { width, height, channels, data };
}

/** Python rounds halves to even. A negative offset is padding, of which the odd pixel goes last. */
function cropOffset(size: number, crop: number): number {
  const half = Math.trunc((size - crop) / 2);
  return size > crop && (size - crop) % 2 === 1 ? half + (half % 2) : half;
}

/** What each of the 256 levels becomes in [0, 1], in float32 as PyTorch computes it. */
function levelsOf({ data }: Raster, plan: PixelPlan): Float32Array {
  let [low, high] = [0, 255];
  if (plan.scale === 'min-max') {
    [low, high] = [255, 0];
    for (let i = 0; i < data.length; i++) {
      if (data[i] < low) low = data[i];
      if (data[i] > high) high = data[i];
    }
  }
  const levels = new Float32Array(256);
  for (let level = low; level <= high; level++) {
    const unit = fround((level - low) / (high - low || 1)); // a blank image has no range, and becomes 0
    levels[level] = plan.invert ? 1 - unit : unit;
  }
  return levels;
}

function bandOf(channel: number, raster: Raster, plan: PixelPlan): number {
  if (raster.channels === 1) return 0;
  return plan.color === 'bgr' ? 2 - channel : channel;
}
