import {
  type Block,
  labelsOf,
  type Progress,
  type ScoringModel,
  type ValidationEpisode,
} from '@fewfold/core';

/** A model's scores on the queries of held-out episodes, with their true classes. All choices rest on these. */
export async function scoreHeldOut(
  model: ScoringModel,
  blocks: Iterable<Block>,
  progress?: Progress,
): Promise<ValidationEpisode[]> {
  const results: ValidationEpisode[] = [];
  try {
    for (const block of blocks) {
      for (const [i, scores] of (await block.score(model)).entries())
        results.push({
          members: [{ kind: model.scoreKind, scores }],
          labels: labelsOf(block.episodes[i].queries),
        });
      progress?.advance(block.episodes.length);
    }
  } finally {
    progress?.finish();
  }
  return results;
}
