import { createRandom } from '@fewfold/core';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Arena } from './arena.js';
import { backpropagation, type Layer, OUTPUTS, placeLayers, randomLayers, sigmoid } from './network.js';

/** The plain version of a pass, in double precision. */
function logOddsOf(layers: readonly Layer[], row: Iterable<number>): number {
  return layers.reduce(
    (inputs, { weights, bias }, depth) =>
      Array.from(bias, (start, col) => {
        const sum = inputs.reduce((total, input, i) => total + input * weights[i * bias.length + col], start);
        return depth + 1 < layers.length ? Math.max(0, sum) : sum;
      }),
    [...row],
  )[0];
}

it('gives the outputs of the plain version, and the gradients of its finite differences', () => {
  fc.assert(
    fc.property(
      fc.constantFrom(4, 12, 20),
      fc.integer({ min: 1, max: 8 }),
      fc.nat(),
      (width, count, seed) => {
        const [arena, random] = [new Arena(), createRandom(seed, 'test')];
        const layers = placeLayers(arena, randomLayers([width, 16, 8, OUTPUTS], random));
        for (const { bias } of layers) bias.set(bias.map(() => random.normal() / 4));
        const { values: room, gradients, differentiate } = backpropagation(arena, layers, 8);
        const [inputs, , , outputs] = room;
        inputs.set(inputs.map(() => random.normal()));
        const labels = Array.from({ length: count }, () => random.int(2));
        differentiate(labels);

        const plain = (row: number) => logOddsOf(layers, inputs.subarray(row * width, (row + 1) * width));
        for (let row = 0; row < 8; row++) expect(outputs[row * OUTPUTS]).toBeCloseTo(plain(row), 4);
        const loss = () =>
          labels.reduce((sum, label, row) => sum - Math.log(sigmoid((2 * label - 1) * plain(row))), 0) /
          count;
        for (const [depth, layer] of layers.entries()) {
          for (const part of ['weights', 'bias'] as const) {
            const values = layer[part];
            const at =
              depth === 2 ? random.int(values.length / OUTPUTS) * OUTPUTS : random.int(values.length);
            const [before, lossBefore] = [values[at], loss()];
            values[at] += 1e-6;
            expect(gradients[depth][part][at]).toBeCloseTo((loss() - lossBefore) / (values[at] - before), 3);
            values[at] = before;
          }
        }
      },
    ),
  );
});
