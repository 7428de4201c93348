import { inLanes, type ScorerContext, stack, threadOf, type Vector } from '@fewfold/core/toolkit';
import type { Evidence, Part } from './candidates.js';
import { type PartJob, type ScoredPart, scorePart } from './score-part.js';
import type { WorkerMethods } from './worker.js';

const WORKER = new URL('../../dist/self/worker.js', import.meta.url);
/** Each holds several copies of a layer's embeddings, some 200 MB. */
const MOST_WORKERS = 3;

/** A fit has workers of its own, so that it can stop them: an idle one would not give its memory back. */
let started = 0;

/** Each part's candidates, and their scores on val. `evidence` has whole embeddings. */
export async function scoreParts(
  parts: readonly Part[],
  { train, val, valEmbeddings, ...uses }: Evidence,
  context: ScorerContext,
): Promise<ScoredPart[]> {
  const jobOf = (part: Part): PartJob => {
    const cut = (embeddings: readonly Vector[]) =>
      stack(embeddings.map((each) => each.subarray(part.start, part.end)));
    return { ...uses, part, train: train.map(cut), val: cut(valEmbeddings), episodes: val.episodes };
  };
  const lanes = Math.min(context.threads, parts.length, MOST_WORKERS);
  const workers = Array.from({ length: lanes > 1 ? lanes : 0 }, () =>
    threadOf<WorkerMethods>(WORKER, started++),
  );
  const progress = context.progress('trying its layers on val', parts.length);
  try {
    return await inLanes(parts, lanes, async (part, lane) => {
      const scored = await (workers[lane]?.call('scorePart', jobOf(part)) ?? scorePart(jobOf(part)));
      progress.advance(1);
      return scored;
    });
  } finally {
    progress.finish();
    // A stopped thread gives no answer, so these calls fail.
    await Promise.allSettled(workers.map((worker) => worker.call('stop', undefined)));
  }
}
