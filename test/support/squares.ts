// Photos of coloured squares, and a small convolutional network whose output loses sight of them.
import { join } from 'node:path';
import { createRandom } from '@fewfold/core';
import { buildModel } from '@fewfold/onnx';
import { encodePng } from '@fewfold/vision';
import { node, weights, write } from './toy.js';

export const SIDE = 16;
const conv = (from, to, kernel, strides) => node('Conv', [from, kernel], to, { pads: [1, 1, 1, 1], strides });
export const network = (prefix, side = SIDE) =>
  buildModel({
    inputs: [{ name: 'images', shape: ['n', 3, side, side] }],
    outputs: [{ name: 'out', shape: ['n', 12] }],
    nodes: [
      conv('images', 'c1', 'k1', [1, 1]),
      node('Relu', ['c1'], `${prefix}1`),
      conv(`${prefix}1`, 'c2', 'k2', [2, 2]),
      node('Relu', ['c2'], `${prefix}2`),
      node('GlobalAveragePool', [`${prefix}2`], 'mean'),
      node('Flatten', ['mean'], 'out'),
    ],
    initializers: [
      { ...weights(1, [8, 3, 3, 3]), name: 'k1' },
      { ...weights(2, [12, 8, 3, 3]), name: 'k2' },
    ],
  });

/** Four classes: a colour of their own in a square of 8, on a background whose colour is noise. */
export async function photos(folder, count, placeOf, first = 0) {
  for (let label = 0; label < 4; label++) {
    const colour = [0, 1, 2].map((channel) => (channel === label ? 200 : 90));
    for (let i = first; i < first + count; i++) {
      const random = createRandom(i, `class ${label}`);
      const [[left, top], background] = placeOf(random);
      const data = Uint8Array.from({ length: 3 * SIDE * SIDE }, (_, at) => {
        const [x, y] = [Math.floor(at / 3) % SIDE, Math.floor(at / 3 / SIDE)];
        const isSubject = x >= left && x < left + 8 && y >= top && y < top + 8;
        return (isSubject ? colour : background)[at % 3] + random.int(20);
      });
      write(
        join(folder, `c${label}`, `${i}.png`),
        await encodePng({ width: SIDE, height: SIDE, channels: 3, data }),
      );
    }
  }
  return folder;
}
export const centred = (random) => [[4, 4], [0, 1, 2].map(() => random.int(230))];
export const cornered = (random) => [
  [8 * random.int(2), 8 * random.int(2)],
  [0, 0, 0],
];
