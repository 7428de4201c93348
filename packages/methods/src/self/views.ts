import { meanOf, unit, type Vector, type View } from '@fewfold/core/toolkit';
import type { ValEpisodes } from './val-episodes.js';

/** More views must lower the loss by this share of it, to be worth their passes. */
const LEAST_IMPROVEMENT = 0.003;

/** Tries the mirror image, which harms handwriting, and then two shifts. `embed` gives the val images' embeddings. */
export async function chooseViews(
  val: ValEpisodes,
  embed: (views: readonly View[]) => Promise<Vector[]>,
): Promise<readonly View[]> {
  let best = { views: [] as readonly View[], loss: Number.POSITIVE_INFINITY };
  const attempt = async (...more: View[]): Promise<void> => {
    const views = [...best.views, ...more];
    const embeddings = await embed(views);
    const centre = meanOf(embeddings);
    const loss = val.lossOfCosine(embeddings.map((embedding) => unit(embedding, centre)));
    if (loss < best.loss * (1 - LEAST_IMPROVEMENT)) best = { views, loss };
  };
  await attempt('plain');
  await attempt('mirror');
  await attempt('shift', best.views.includes('mirror') ? 'mirror-shift-back' : 'shift-back');
  return best.views;
}
