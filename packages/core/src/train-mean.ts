import type { Encoder, ScorerContext } from './context.js';
import { flatten, pick } from './episodes/episodes.js';
import type { Vector } from './numeric/matrix.js';
import { meanOf } from './numeric/vectors.js';
import { pack, unpack } from './system/pack.js';

const FORMAT = { name: 'train mean', version: 1 };

/** The error of a mean of this many embeddings is under 2% of their spread. More would only cost time. */
const MOST_IMAGES = 4096;

/** The mean embedding of the train images, where there are any. Batch statistics centre by themselves. */
export async function trainMean(encoder: Encoder, context: ScorerContext): Promise<Vector | undefined> {
  if (encoder.batchStatistics) return undefined;
  const bytes = await context.fitted('train-mean/1', async () => {
    const images = flatten(((await context.split('train')) ?? []).map((each) => each.images));
    const drawn = context.random('train mean').sample(images.length, Math.min(images.length, MOST_IMAGES));
    const mean = drawn.length === 0 ? null : meanOf(await encoder.borrow(pick(images, drawn)));
    return pack(FORMAT, mean);
  });
  return unpack<Vector | null>(FORMAT, bytes) ?? undefined;
}
