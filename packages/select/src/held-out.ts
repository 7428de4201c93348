import {
  type Block,
  labelsOf,
  type Progress,
  type ScoringModel,
  UnsupportedTaskError,
  type ValidationEpisode,
} from '@fewfold/core';
import { calibrated } from './calibration.js';
import { weigh } from './weigh.js';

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

/** For a `catch`: there are no results, where the scorer refuses tasks of that shape. */
export function unlessUnsupported(error: unknown): [] {
  if (error instanceof UnsupportedTaskError) return [];
  throw error;
}

/** The probability that each held-out image's own class gets, once calibrated. It varies less than right and wrong do. */
export function chancesOf(episodes: readonly ValidationEpisode[]): number[] {
  const [scale] = episodes.length > 0 ? weigh(episodes).weights : [];
  return episodes.flatMap(({ members: [{ kind, scores }], labels }) => {
    const { cols, data } = calibrated(kind, scores, { scale });
    return labels.map((label, row) => data[row * cols + label]);
  });
}

/** How far some chances lie below the best on the same images, on average, and the standard error of that. */
export function shortfall(
  best: readonly number[],
  chances: readonly number[],
): { mean: number; error: number } {
  const gaps = best.map((chance, i) => chance - chances[i]);
  const mean = gaps.reduce((sum, gap) => sum + gap, 0) / gaps.length;
  return { mean, error: Math.sqrt(gaps.reduce((sum, gap) => sum + (gap - mean) ** 2, 0)) / gaps.length };
}
