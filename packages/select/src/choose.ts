// Choosing one candidate of several. In both ways the first is the default, and another must be clearly better.
import { argmax, UnsupportedTaskError } from '@fewfold/core';
import type { Learner, SupportFolds } from './support-folds.js';

/** Among several candidates, one is often a standard error ahead by luck. */
const STANDARD_ERRORS = 1.5;

/** The candidate with the least held-out loss. The first stays unless another lowers its loss by the share `margin`. */
export async function choose<Candidate>(
  candidates: readonly Candidate[],
  lossOf: (candidate: Candidate) => number | Promise<number>,
  margin = 0,
): Promise<Candidate> {
  if (candidates.length === 1) return candidates[0];
  const losses: number[] = [];
  for (const candidate of candidates) losses.push(await lossOf(candidate));
  losses[0] *= 1 - margin;
  return candidates[losses.indexOf(Math.min(...losses))];
}

/** The first candidate that can run, until another answers clearly more of the held-out images rightly. */
export async function chooseByAnswers<Candidate extends Learner>(
  candidates: readonly Candidate[],
  folds: SupportFolds,
): Promise<Candidate> {
  const support = folds.episodes[0]?.support ?? folds.support.map(({ images }) => images);
  let holder: Candidate | undefined;
  const reasons: string[] = [];
  for (const candidate of candidates) {
    try {
      if (holder && !(await beats(candidate, holder, folds))) continue;
      const { traits } = await candidate.modelFor(support);
      if (traits?.transductive)
        reasons.push(`scorer "${candidate.name}" is transductive, so name it to use it.`);
      else {
        for (const fold of folds.episodes.keys()) await folds.score(candidate, fold);
        holder = candidate;
      }
    } catch (error) {
      if (!(error instanceof UnsupportedTaskError)) throw error;
      reasons.push(error.message);
    }
  }
  if (holder) return holder;
  throw new UnsupportedTaskError(`"auto" has no scorer to choose. ${reasons.join(' ')}`);
}

/** A sign test on the images where the two differ. A challenger that cannot win is spared its other folds. */
async function beats(challenger: Learner, holder: Learner, folds: SupportFolds): Promise<boolean> {
  const rightIn = async (learner: Learner, fold: number): Promise<boolean[]> => {
    const { members, labels } = await folds.score(learner, fold);
    return labels.map((label, row) => argmax(members[0].scores, row) === label);
  };
  const isClear = (more: number, fewer: number): boolean =>
    more - fewer > STANDARD_ERRORS * Math.sqrt(more + fewer);
  const held = await Promise.all(folds.episodes.map((_, fold) => rightIn(holder, fold)));
  let [wins, losses] = [0, 0];
  for (const fold of held.keys()) {
    const open = held
      .slice(fold)
      .flat()
      .filter((right) => !right).length;
    if (!isClear(wins + open, losses) || isClear(losses, wins)) return false;
    for (const [row, right] of (await rightIn(challenger, fold)).entries()) {
      if (right && !held[fold][row]) wins++;
      if (!right && held[fold][row]) losses++;
    }
  }
  return isClear(wins, losses);
}
