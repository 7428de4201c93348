import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '@fewfold/core';
import type { ImageSource } from '@fewfold/datasets';
import type { Raster } from './raster.js';

const FIXTURES = join(import.meta.dirname, '../../fixtures');

/** What Pillow and torchvision gave in fixtures/make_fixtures.py, as `digest` writes it. */
export const EXPECTED: {
  decoded: Record<string, Record<'pillow' | 'white' | 'black', string>>;
  resized: Record<string, string>;
  sizes: [width: number, height: number][];
  rotated: Record<string, string>;
  tensors: Record<string, string>;
  heic: string;
  padded: Record<string, string>;
} = JSON.parse(readFileSync(join(FIXTURES, 'expected.json'), 'utf8'));

export function digest({ buffer, byteOffset, byteLength }: ArrayBufferView): string {
  return sha256(new Uint8Array(buffer, byteOffset, byteLength)).slice(0, 16);
}

export function fixtureBytes(name: string): Buffer {
  return readFileSync(join(FIXTURES, 'images', name));
}

export function deepFixture(name: string): ImageSource {
  return inMemory(readFileSync(join(FIXTURES, 'deep', name)), name);
}

/** An .npy file. */
export function npy(type: string, shape: number[], values: ArrayBufferView): Buffer {
  const text = `{'descr': '${type}', 'fortran_order': False, 'shape': (${shape.join(', ')},), }`.padEnd(117);
  const data = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
  return Buffer.concat([Buffer.from(`\x93NUMPY\x01\x00\x76\x00${text}\n`, 'latin1'), data]);
}

export function fixture(name: string): ImageSource {
  return inMemory(fixtureBytes(name), name);
}

export function inMemory(bytes: Uint8Array, name = 'upload'): ImageSource {
  return { kind: 'bytes', name, bytes };
}

export function rgbOf({ channels, data }: Raster): Uint8Array {
  return Uint8Array.from(
    { length: (data.length * 3) / channels },
    (_, i) => data[Math.floor((i * channels) / 3)],
  );
}
