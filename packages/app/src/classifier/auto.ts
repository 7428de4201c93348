// `auto`: the scorer that does best on folds of the support set. It sees nothing but the support set that it is
// given, so an estimate that calls it inside each fold pays for the choice too.
import {
  argmax,
  fingerprintOf,
  InputError,
  type Learner,
  type Scorers,
  type SupportFolds,
  UnsupportedTaskError,
} from '@fewfold/core';

export const AUTO = 'auto';

/** Each encoder is tried with these. The order is that of preference: the plainest and quickest first. */
const PLAIN = ['whitened', 'centroid', 'linear'];
const PAIRS = ['simforest', 'gbrff'];

/** Among several candidates, one is often a standard error ahead by luck. */
const STANDARD_ERRORS = 1.5;

/** Whether a name is `auto`, or `auto` with modifiers, which go to each candidate. */
export function isAuto(name: string, { registry }: Scorers): boolean {
  return name === AUTO || (name.startsWith(`${AUTO}:`) && !registry.types.has(AUTO));
}

/** The built-in heads on each encoder, and the configuration's own scorers, whose names win where two are the same. */
export function candidatesOf(name: string, scorers: Scorers): string[] {
  const { encoders = {}, scorers: entries = {} } = scorers.host.config;
  const usable = Object.keys(encoders).filter((encoder) => !encoders[encoder].batchStatistics);
  const onEach = (types: readonly string[], variant = ''): string[] =>
    types
      .filter((type) => scorers.registry.scorerType(type).provider.builtIn)
      .flatMap((type) => usable.map((encoder) => `${type}:${encoder}${variant}`));
  const byRecipe = new Map<string, string>();
  for (const each of [...onEach(PLAIN), ...Object.keys(entries), ...onEach(PAIRS, ':tuned')]) {
    const { name: full, type, options, modifiers } = scorers.recipe(each + name.slice(AUTO.length));
    byRecipe.set(fingerprintOf([type, Object.entries(options).sort(), modifiers]), full);
  }
  if (byRecipe.size > 0) return [...byRecipe.values()];
  throw new InputError(
    'the configuration has no encoder and no scorer. Make one with "fewfold init PHOTOS".',
  );
}

/** The first candidate that can run holds the place until another is clearly better. */
export async function choose<Candidate extends Learner>(
  candidates: readonly Candidate[],
  support: Parameters<Learner['modelFor']>[0],
  folds: SupportFolds,
): Promise<Candidate> {
  let holder: Candidate | undefined;
  const reasons: string[] = [];
  for (const candidate of candidates) {
    try {
      if (holder && !(await beats(candidate, holder, folds))) continue;
      const { traits } = await candidate.modelFor(folds.episodes[0]?.support ?? support);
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
