import { type Raster, roundToEven } from '@fewfold/datasets';

export type { Raster };

/** A rectangle of pixels. */
export interface Window {
  readonly top: number;
  readonly left: number;
  readonly height: number;
  readonly width: number;
}

export type Extent = Pick<Window, 'height' | 'width'>;

/** A raster that may be only a part of its image. */
export interface Part extends Raster {
  /** The size of the image, and where in it the part begins. */
  readonly within?: Window;
}

/** Pillow's `convert("L")`: ITU-R 601 luma in 16-bit fixed point. */
export function toGray(raster: Part): Part {
  if (raster.channels === 1) return raster;
  const rgb = raster.data;
  const data = new Uint8Array(rgb.length / 3);
  for (let i = 0, j = 0; i < data.length; i++, j += 3) {
    data[i] = (rgb[j] * 19595 + rgb[j + 1] * 38470 + rgb[j + 2] * 7471 + 0x8000) >> 16;
  }
  return { ...raster, channels: 1, data };
}

/** Rotations are in degrees, anticlockwise. */
export function turn(raster: Raster, how: 'transpose' | 90 | 180 | 270): Raster {
  const { channels, data: from } = raster;
  const stride = raster.width * channels;
  const lastColumnFirst = how === 90 || how === 180;
  const lastRowFirst = how === 180 || how === 270;
  const startX = lastColumnFirst ? stride - channels : 0;
  const startY = lastRowFirst ? from.length - stride : 0;
  const start = startX + startY;
  const across = lastColumnFirst ? -channels : channels;
  const down = lastRowFirst ? -stride : stride;
  const keepsAxes = how === 180;
  const [width, height] = keepsAxes ? [raster.width, raster.height] : [raster.height, raster.width];
  const [stepX, stepY] = keepsAxes ? [across, down] : [down, across];
  const data = new Uint8Array(from.length);
  for (let y = 0, to = 0; y < height; y++) {
    for (let x = 0, at = start + y * stepY; x < width; x++, at += stepX) {
      for (let c = 0; c < channels; c++) data[to++] = from[at + c];
    }
  }
  return { width, height, channels, data };
}

/** Pillow's `crop`: what lies outside the image is black. */
export function cut(raster: Raster, { top, left, height, width }: Window): Raster {
  if (top === 0 && left === 0 && height === raster.height && width === raster.width) return raster;
  const { channels } = raster;
  const first = Math.max(0, left);
  const end = Math.min(raster.width, left + width);
  const data = new Uint8Array(height * width * channels);
  for (let y = Math.max(0, -top); y < Math.min(height, raster.height - top) && first < end; y++) {
    const row = (y + top) * raster.width;
    const pixels = raster.data.subarray((row + first) * channels, (row + end) * channels);
    data.set(pixels, (y * width + first - left) * channels);
  }
  return { width, height, channels, data };
}

/** The pixels of an image that torchvision's `CenterCrop` keeps. */
export function centreOf(image: Extent, crop: readonly [height: number, width: number]): Window {
  const height = Math.min(image.height, crop[0]);
  const width = Math.min(image.width, crop[1]);
  const top = roundToEven((image.height - height) / 2);
  const left = roundToEven((image.width - width) / 2);
  return { top, left, height, width };
}
