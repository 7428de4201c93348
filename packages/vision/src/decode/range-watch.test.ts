import { digestOf, imageFromBytes } from '@fewfold/datasets';
import { expect, it, vi } from 'vitest';
import { onWorker } from '../workers.js';
import { watchRange } from './range-watch.js';

vi.mock('../workers.js', { spy: true });

/** Two 16-bit pixels in each, black and about `bright`. */
function scans(bright) {
  const images = Array.from({ length: 256 }, (_, i) =>
    imageFromBytes(
      Buffer.concat([Buffer.from('P5 2 1 65535\n'), Uint8Array.of(0, 0, bright >> 8, i)]),
      `${i}.pgm`,
    ),
  );
  images.forEach(digestOf);
  return images;
}

/** The warnings of one run, and how often it asked a worker. */
async function run(images, store, plan = {}) {
  const warnings = [];
  onWorker.mockClear();
  await watchRange(plan, (message) => warnings.push(message), store)(images);
  return [warnings.length, onWorker.mock.calls.length];
}

it('looks at sound images once, and warns of faint ones in every run', async () => {
  const store = new Map();
  const twice = async (bright) => [await run(scans(bright), store), await run(scans(bright), store)];
  expect(await twice(65_000)).toEqual([
    [0, 1],
    [0, 0],
  ]);
  expect(await twice(4000)).toEqual([
    [1, 1],
    [1, 1],
  ]);
});

it('remembers nothing where a range is set', async () => {
  const store = new Map();
  await run(scans(4000), store, { range: [0, 4095] });
  expect(store.size).toBe(0);
});
