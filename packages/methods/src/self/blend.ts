import { type ImageRef, meanOf, unit, type Vector } from '@fewfold/core/toolkit';
import { weightedSum } from '../products.js';
import { describe, ingredientsOf } from './ingredients.js';
import { type Open, openReadouts, priorOf } from './readouts.js';

/**
 * Gives each image one unit vector, whose products are the prior's blend of the read-outs' centred cosines. That needs
 * no label. The centres and the prior come from `sample`.
 */
export async function blendOf(open: Open, sample: readonly ImageRef[]) {
  const { readouts, encoder } = await openReadouts(open);
  const unitsOf = async (images: readonly ImageRef[]) =>
    describe(readouts.tree, await encoder.borrow(images)).map((vectors) => vectors.map((each) => unit(each)));
  const sampled = await unitsOf(sample);
  const prior = priorOf(ingredientsOf(readouts.tree), sampled);
  const parts = prior.flatMap((weight, k) =>
    weight > 0 ? { k, scale: Math.sqrt(weight), centre: meanOf(sampled[k]) } : [],
  );
  const width = parts.reduce((sum, { centre }) => sum + centre.length, 0);
  return async (images: readonly ImageRef[]): Promise<Vector[]> => {
    const units = await unitsOf(images);
    return images.map((_, i) => {
      const blend = new Float32Array(width);
      let end = 0;
      for (const { k, scale, centre } of parts) {
        blend.set(weightedSum([unit(units[k][i], centre)], [scale]), end);
        end += centre.length;
      }
      return unit(blend);
    });
  };
}
