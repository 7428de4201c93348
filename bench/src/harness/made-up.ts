// Images and an encoder for measuring all but the encoder's own work.
import { join } from 'node:path';
import { createRandom, writeAtomically } from '@fewfold/core';
import { buildModel } from '@fewfold/onnx';
import { encodePng } from '@fewfold/vision';

const SIDE = 16;
const PIXELS = 3 * SIDE * SIDE;
const TOKENS = 1 + 4 * 4;

/** Each image is its class's pattern under noise, enough of it that no scorer is always right. */
export async function writeClasses(folder: string, classes: number, shot: number): Promise<void> {
  const random = createRandom(0, 'images');
  for (let label = 0; label < classes; label++) {
    const pattern = Array.from({ length: PIXELS }, () => 128 + 10 * random.normal());
    for (let i = 0; i < shot; i++) {
      const data = new Uint8Array(Uint8ClampedArray.from(pattern, (level) => level + 30 * random.normal()));
      writeAtomically(
        join(folder, `${label}`, `${i}.png`),
        await encodePng({ width: SIDE, height: SIDE, channels: 3, data }),
      );
    }
  }
}

/**
 * A shallow network with DINOv2's kind of layers: a class token and a grid of patches, after each of a few blocks. Its
 * features fall off in size, as those of a real encoder do.
 */
export function transformer(width: number): Uint8Array {
  const random = createRandom(0, 'weights');
  const weights = (name: string, rows: number, cols: number, scale: number) => ({
    name,
    shape: [rows, cols],
    data: new Float32Array(rows * cols).map(
      (_, i) => (scale * random.normal()) / Math.sqrt(10 + (i % width)),
    ),
  });
  const blocks = [1, 2, 3, 4, 5].flatMap((i) => [
    { op: 'MatMul', inputs: [`block${i - 1}`, 'mix'], outputs: [`mixed${i}`] },
    { op: 'Tanh', inputs: [`mixed${i}`], outputs: [`bent${i}`] },
    { op: 'Add', inputs: [`block${i - 1}`, `bent${i}`], outputs: [`block${i}`] },
  ]);
  return buildModel({
    inputs: [{ name: 'images', shape: ['batch', 3, SIDE, SIDE] }],
    outputs: [{ name: 'block5', shape: ['batch', TOKENS, width] }],
    initializers: [
      weights('embed', PIXELS, TOKENS * width, 1),
      weights('mix', width, width, 0.1),
      { name: 'tokens', shape: [3], data: BigInt64Array.of(-1n, BigInt(TOKENS), BigInt(width)) },
    ],
    nodes: [
      { op: 'Flatten', inputs: ['images'], outputs: ['flat'] },
      { op: 'MatMul', inputs: ['flat', 'embed'], outputs: ['embedded'] },
      { op: 'Reshape', inputs: ['embedded', 'tokens'], outputs: ['block0'] },
      ...blocks,
    ],
  });
}

/** Its features fall off in size, as those of a real encoder do. */
export function projection(width: number): Uint8Array {
  const random = createRandom(0, 'weights');
  const data = new Float32Array(PIXELS * width).map((_, i) => random.normal() / Math.sqrt(10 + (i % width)));
  return buildModel({
    inputs: [{ name: 'images', shape: ['batch', 3, SIDE, SIDE] }],
    outputs: [{ name: 'embedding', shape: ['batch', width] }],
    initializers: [{ name: 'weights', shape: [PIXELS, width], data }],
    nodes: [
      { op: 'Flatten', inputs: ['images'], outputs: ['flat'] },
      { op: 'MatMul', inputs: ['flat', 'weights'], outputs: ['embedding'] },
    ],
  });
}
