import type { ScoreKind } from '../contracts.js';
import type { ScoredEpisode } from '../episodes/score-episodes.js';
import { probabilitiesOf } from '../fusion/fusion.js';
import { argmax, rowsOf } from '../numeric/matrix.js';

/** A probability that a mean with another member's can hardly overturn. */
const CERTAIN = 0.99;
export const ENOUGH_QUERIES = 10_000;

/** Whether the model at `place` is certain of nearly everything, or of most of its mistakes. */
export function saturates(kind: ScoreKind, place: number, episodes: readonly ScoredEpisode[]): boolean {
  if (kind === 'similarities') return false;
  const answers = episodes.flatMap(({ scores, labels }) =>
    rowsOf(probabilitiesOf({ kind, scores: scores[place] })).map((shares, row) => ({
      isCertain: shares.some((share) => share > CERTAIN),
      isWrong: argmax(scores[place], row) !== labels[row],
    })),
  );
  const certainty = (some: typeof answers) => some.filter(({ isCertain }) => isCertain).length / some.length;
  return certainty(answers) > 0.95 || certainty(answers.filter(({ isWrong }) => isWrong)) > 0.5;
}
