import { imageFromRaster, sourceOf } from '@fewfold/datasets';
import { expect, it } from 'vitest';
import { planPreprocess } from './preprocess/plan.js';
import { shapedBy, storedPixels } from './stored-image.js';

const rasterOf = (side) => ({ width: side, height: side, channels: 3, data: new Uint8Array(3 * side ** 2) });

it("refuses stored pixels that do not have the model's size", async () => {
  const plan = planPreprocess({ resize: [8, 8] });
  const shaped = await shapedBy(sourceOf(imageFromRaster(rasterOf(16))), plan);
  const stored = (raster) => ({ kind: 'stored', name: 'a', shaped: [{ ...shaped, raster }] });
  expect(storedPixels(stored(shaped.raster), plan)).toHaveLength(3 * 8 * 8);
  expect(() => storedPixels(stored(rasterOf(4)), plan)).toThrow('Make it again');
});
