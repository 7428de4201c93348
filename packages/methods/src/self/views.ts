import { meanOf, unit, type Vector, type View } from '@fewfold/core/toolkit';
import { choose } from '@fewfold/select/toolkit';
import type { HeldOut } from './held-out.js';

/** More views must lower the loss by this share of it, to be worth their passes. */
const LEAST_IMPROVEMENT = 0.003;

/** Tries the mirror image, which harms handwriting, and then two shifts. `embed` gives the val images' embeddings. */
export async function chooseViews(
  val: HeldOut,
  embed: (views: View[]) => Promise<Vector[]>,
): Promise<View[]> {
  const lossOf = async (views: View[]): Promise<number> => {
    const embeddings = await embed(views);
    const centre = meanOf(embeddings);
    return val.lossOfCosine(embeddings.map((embedding) => unit(embedding, centre)));
  };
  const adding = (views: View[], ...more: View[]) =>
    choose([views, [...views, ...more]], lossOf, LEAST_IMPROVEMENT);
  const views = await adding(['plain'], 'mirror');
  return adding(views, 'shift', views.includes('mirror') ? 'mirror-shift-back' : 'shift-back');
}
