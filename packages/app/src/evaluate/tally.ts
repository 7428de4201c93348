import { groupBy, groupSizes, type Split, wilsonInterval } from '@fewfold/core';
import { sourceOf } from '@fewfold/datasets';
import { keepThreshold } from '@fewfold/select';
import type { ScorerEvaluation, ThresholdResult } from './evaluation.js';
import { type Answer, isRight, type ScoredFold } from './scored-fold.js';

export function tally(folds: readonly ScoredFold[], classes: Split): ScorerEvaluation {
  const answers = folds.flatMap((fold) => fold.answers);
  const byLabel = groupBy(answers, ({ label }) => label);
  const recalls = classes.map((_, label) => accuracyOf(byLabel.get(label) ?? []));
  const tested = recalls.filter((recall) => recall !== null);
  const interval = intervalOf(answers);
  return {
    accuracy: accuracyOf(answers) as number,
    balancedAccuracy: tested.reduce((sum, recall) => sum + recall, 0) / tested.length,
    interval,
    ci95: (interval[1] - interval[0]) / 2,
    recall: Object.fromEntries(classes.map(({ name }, label) => [name, recalls[label]])),
    confusions: mistakesOf(folds).map((mistakes) => ({
      actual: classes[mistakes[0].label].name,
      predicted: classes[mistakes[0].answer].name,
      count: mistakes.length,
      files: mistakes.map(({ image }) => sourceOf(image).name),
    })),
  };
}

/**
 * A patient's images tend to be right or wrong together, so a group counts as one trial. Unequal groups count as fewer,
 * because the large ones decide the figure: this is Kish's effective sample size.
 */
function intervalOf(answers: readonly Answer[]): [number, number] {
  const sizes = [...groupSizes(answers.map(({ image }) => image)).values()];
  const weight = answers.length / sizes.reduce((sum, size) => sum + size ** 2, 0);
  return wilsonInterval(weight * answers.filter(isRight).length, weight * answers.length);
}

/** The wrong answers, by the class and what it was taken for. The commonest come first. */
export function mistakesOf(folds: readonly ScoredFold[]): Answer[][] {
  const wrong = folds.flatMap(({ answers }) => answers).filter((each) => !isRight(each));
  const mistakes = groupBy(wrong, ({ label, answer }) => `${label}/${answer}`);
  return [...mistakes.values()].sort((a, b) => b.length - a.length);
}

export function accuracyOf(answers: readonly Answer[]): number | null {
  return answers.length > 0 ? answers.filter(isRight).length / answers.length : null;
}

/** No image has a part in the threshold that it meets. */
export async function thresholdResults(
  folds: readonly ScoredFold[],
  shares: readonly number[],
): Promise<ThresholdResult[]> {
  const known: ArrayLike<number>[] = [];
  for (const fold of folds) {
    const others = folds.filter((other) => other !== fold);
    // The other folds have the scores already, unless `auto` chose a scorer there that has another scale.
    const isShared = others.length > 0 && others.every(({ scorer }) => scorer.name === fold.scorer.name);
    const shared = () => others.flatMap(({ answers }) => answers.map(({ score }) => score));
    known.push(isShared ? shared() : await fold.fit.heldOutScores());
  }
  return shares.flatMap((keep) => {
    const cuts = known.flatMap((scores) => keepThreshold(scores, keep)?.value ?? []);
    if (cuts.length < folds.length) return [];
    const passing = (which: 'answers' | 'strangers') => {
      const passed = folds.flatMap((fold, i) => fold[which].filter(({ score }) => score >= cuts[i]));
      return { passed, of: folds.reduce((sum, fold) => sum + fold[which].length, 0) };
    };
    const [own, strange] = [passing('answers'), passing('strangers')];
    return {
      keep,
      kept: own.passed.length / own.of,
      accuracy: accuracyOf(own.passed),
      rejected: strange.of > 0 ? 1 - strange.passed.length / strange.of : null,
    };
  });
}
