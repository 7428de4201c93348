// Images and an encoder for measuring all but the encoder's own work.
import { join } from 'node:path';
import { createRandom, writeAtomically } from '@fewfold/core';
import { buildModel } from '@fewfold/onnx';
import { encodePng } from '@fewfold/vision';

const SIDE = 16;
const PIXELS = 3 * SIDE * SIDE;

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
