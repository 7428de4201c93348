// One image of an .npz, which travels as a NumPy array of its own.
import { InputError } from '@fewfold/core';
import { imageAxes, numberReader, readArrayHeader } from '@fewfold/datasets';
import type { Levels } from './levels.js';
import { checkDimensions } from './samples.js';

export function decodeNpy(bytes: Uint8Array): Levels {
  const header = readArrayHeader(bytes);
  const { type, shape, itemBytes } = header;
  const axes = imageAxes(shape);
  if (!axes) throw new InputError(`it is an array of shape (${shape.join(', ')}), not one image.`);
  const { width, height, channels, planar } = axes;
  checkDimensions(width, height);
  const valueAt = numberReader(bytes, header);
  const area = width * height;
  const data = new Float32Array(area * channels);
  for (let i = 0; i < data.length; i++)
    data[i] = valueAt(planar ? (i % channels) * area + Math.floor(i / channels) : i);
  const white = type[1] === 'f' ? undefined : ({ b1: 1, u2: 65535 }[type.slice(1)] ?? 255);
  return { width, height, channels, data, white, isDeep: itemBytes > 1 };
}
