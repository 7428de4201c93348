import { createRandom, flatten, quantile, type Reporter, type Split } from '@fewfold/core';
import type { Findings } from '@fewfold/report';
import { type Groups, inGroups, unlessUnsupported } from '@fewfold/select';
import type { OnnxEncoder } from '@fewfold/vision';
import { type ScoredFold, scoreFold } from './scored-fold.js';
import { accuracyOf, mistakesOf, tally } from './tally.js';

/** Small support sets vary a lot, so each size is drawn this often at least. */
const DRAWS = 5;

interface Setting {
  readonly classes: Split;
  readonly groups?: Groups;
  /** The one whose view of the images is shown. */
  readonly encoder?: OnnxEncoder;
  readonly seed: number;
  readonly reporter: Reporter;
}

/** What a page says of one scorer's folds, beyond their accuracy. */
export async function findingsOf(folds: readonly ScoredFold[], setting: Setting): Promise<Findings> {
  const { classes, groups, encoder } = setting;
  const { recall } = tally(folds, classes);
  return {
    plan: encoder?.inspection.feed.plan,
    classes: classes.map(({ name, images }) => ({
      name,
      images,
      groups: inGroups(images, groups).length,
      recall: recall[name],
    })),
    confusions: mistakesOf(folds).map((mistakes) => ({
      actual: mistakes[0].label,
      predicted: mistakes[0].answer,
      images: mistakes.map(({ image }) => image),
    })),
    curve: folds.length > 0 ? await learningCurve(folds, setting) : [],
  };
}

/** Accuracy with at most 1, 2, 4, … images of each class, on the folds' own queries. The last is with all of them. */
async function learningCurve(folds: readonly ScoredFold[], { seed, reporter }: Setting) {
  const random = createRandom(seed, 'learning curve');
  const sizes = flatten(folds.map(({ episode }) => episode.support.map(({ length }) => length)));
  const all = quantile(sizes, 0.5);
  const shots = Array.from({ length: Math.ceil(Math.log2(all)) }, (_, power) => 2 ** power);
  const draws = Array.from({ length: Math.ceil(DRAWS / folds.length) }, () => folds).flat();
  const progress = reporter.progress('accuracy with fewer images', shots.length * draws.length);
  const points: { shot: number; scored: readonly ScoredFold[] }[] = [];
  const drawAt = async (shot: number) => {
    const scored: ScoredFold[] = [];
    for (const { fit, episode } of draws) {
      const part = episode.support.map((images) => random.shuffle([...images]).slice(0, shot));
      scored.push(await scoreFold(await fit.refit(part), episode, [], random));
      progress.advance(1);
    }
    points.push({ shot, scored });
  };
  try {
    for (const shot of shots) await drawAt(shot).catch(unlessUnsupported);
  } finally {
    progress.finish();
  }
  points.push({ shot: all, scored: folds });
  return points.map(({ shot, scored }) => ({
    shot,
    accuracy: accuracyOf(scored.flatMap(({ answers }) => answers)) as number,
  }));
}
