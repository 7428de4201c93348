import { describe, expect, it } from 'vitest';
import { render } from './augment.js';
import { batchesOf } from './batches.js';

const asBytes = { mean: [0], std: [1 / 255] };

/** Ten images of 16 × 16, one to a class. The left half holds the label and the right half 200. */
const images = {
  ...asBytes,
  size: 16,
  channels: 1,
  classes: 10,
  labels: Array.from({ length: 10 }, (_, label) => label),
  pixels: Array.from({ length: 10 }, (_, label) =>
    new Uint8Array(256).map((_, i) => (i % 16 < 8 ? label : 200)),
  ),
};

describe('batches', () => {
  it('show every image unchanged in each epoch, in a new order, when there is no augmentation', () => {
    const batches = batchesOf(images, { batchSize: 4, augment: false }, 0);
    const epochs = [0, 3].map((first) => [0, 1, 2].flatMap((step) => [...batches.at(first + step)[1]]));
    expect(batches.perEpoch).toBe(3);
    expect(epochs.map((labels) => new Set(labels).size)).toEqual([10, 10]);
    expect(epochs[0]).not.toEqual(epochs[1]);
    const [pixels, labels] = batches.at(1);
    expect(Uint8Array.from(pixels.subarray(256, 512), Math.round)).toEqual(images.pixels[labels[1]]);
  });

  it('give a mirror image a label of its own', () => {
    const [pixels, labels] = batchesOf(images, { batchSize: 64, augment: true }, 0).at(0);
    expect(new Set(labels.map((label) => label % 2)).size).toBe(2);
    for (const [row, label] of labels.entries()) {
      const ends = [0, 15].map((x) => Math.round(pixels[row * 256 + 8 * 16 + x]));
      expect(ends).toEqual(label % 2 ? [200, label >> 1] : [label >> 1, 200]);
    }
  });

  it('follow from the seed and the step, whatever came before', () => {
    const [used, fresh, other] = [0, 0, 1].map((seed) =>
      batchesOf(images, { batchSize: 4, augment: true }, seed),
    );
    for (let step = 0; step < 7; step++) used.at(step);
    expect(used.at(7)).toEqual(fresh.at(7));
    expect(other.at(7)).not.toEqual(fresh.at(7));
  });
});

describe('render', () => {
  it('interpolates, repeats the edge, and normalises each channel', () => {
    const image = Uint8Array.of(0, 255, 102, 255, 204, 0, 0, 0);
    const format = { size: 2, channels: 2, mean: [0, 0.5], std: [0.2, 0.5] };
    const target = render([image], format, [[1, 0, 0, 1, 0.5, 0]]);
    expect([...target]).toEqual([1, 1, 2, 1, 2, -1, 0, -1]);
  });
});
