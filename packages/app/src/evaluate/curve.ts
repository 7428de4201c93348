import { createRandom, flatten, quantile, type Reporter, UnsupportedTaskError } from '@fewfold/core';
import { type Answer, type ScoredFold, scoreFold } from './scored-fold.js';
import { accuracyOf } from './tally.js';

/** Small support sets vary a lot, so each size is drawn this often at least. */
const DRAWS = 5;

/** Accuracy with at most 1, 2, 4, … images of each class, on the folds' own queries. The last is with all of them. */
export async function learningCurve(
  folds: readonly ScoredFold[],
  seed: number,
  reporter: Reporter,
): Promise<{ shot: number; accuracy: number }[]> {
  const random = createRandom(seed, 'learning curve');
  const sizes = flatten(folds.map(({ episode }) => episode.support.map(({ length }) => length)));
  const all = quantile(sizes, 0.5);
  const shots = Array.from({ length: Math.ceil(Math.log2(all)) }, (_, power) => 2 ** power);
  const draws = Array.from({ length: Math.ceil(DRAWS / folds.length) }, () => folds).flat();
  const points: { shot: number; answers: Answer[] }[] = [];
  const progress = reporter.progress('accuracy with fewer images', shots.length * draws.length);
  try {
    for (const shot of shots) {
      try {
        const answers: (readonly Answer[])[] = [];
        for (const { fit, episode } of draws) {
          const support = episode.support.map((images) => random.shuffle([...images]).slice(0, shot));
          answers.push((await scoreFold(fit, { ...episode, support }, [], random)).answers);
          progress.advance(1);
        }
        points.push({ shot, answers: flatten(answers) });
      } catch (error) {
        if (!(error instanceof UnsupportedTaskError)) throw error;
      }
    }
  } finally {
    progress.finish();
  }
  points.push({ shot: all, answers: folds.flatMap(({ answers }) => answers) });
  return points.map(({ shot, answers }) => ({ shot, accuracy: accuracyOf(answers) as number }));
}
