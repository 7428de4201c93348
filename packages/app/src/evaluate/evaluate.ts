import {
  argmax,
  createRandom,
  type Episode,
  embedAhead,
  flatten,
  foldsOf,
  InputError,
  memo,
  type Scorer,
  type Split,
  scoreEpisodes,
  wilsonInterval,
} from '@fewfold/core';
import { digestOf, sourceOf } from '@fewfold/vision';
import { openSupport, taskFor } from '../classifier/support.js';
import { names, number, optionsChecker, text } from '../options/check-options.js';
import { COMMON, type CommonOptions, listOf, type Names, wholeNumber } from '../options/common.js';
import { imagesIn } from '../workspace/data.js';
import { reasonsOf, type Skipped, skip } from '../workspace/skipped.js';
import { openWorkspace } from '../workspace/workspace.js';

export interface EvaluateOptions extends CommonOptions {
  /** A folder with a folder of images for each class. */
  readonly support: string;
  /** Default: every scorer that can run. */
  readonly scorer?: Names;
  /** Default 5. */
  readonly folds?: number;
}

const checkOptions = optionsChecker<EvaluateOptions>(
  'evaluate',
  { ...COMMON, support: text, scorer: names, folds: number },
  ['support'],
);

export interface Evaluation {
  readonly version: 1;
  readonly folds: number;
  /** How many images each class has. */
  readonly classes: Readonly<Record<string, number>>;
  readonly scorers: Readonly<Record<string, ScorerEvaluation>>;
  readonly skipped: readonly Skipped[];
  readonly warnings: readonly string[];
}

export interface ScorerEvaluation {
  readonly accuracy: number;
  /** Wilson's 95% interval over images, and half its width. */
  readonly interval: readonly [number, number];
  readonly ci95: number;
  /** By class. Null for a class with one image, which cannot be held out. */
  readonly recall: Readonly<Record<string, number | null>>;
  /** The commonest first. */
  readonly confusions: readonly Confusion[];
}

export interface Confusion {
  readonly actual: string;
  readonly predicted: string;
  readonly count: number;
  readonly files: readonly string[];
}

/** Cross-validates over the user's own images, with every class kept. All scorers see the same folds. */
export async function evaluate(given: EvaluateOptions): Promise<Evaluation> {
  const options = checkOptions(given);
  const workspace = await openWorkspace(options);
  const { reporter, seed, config } = workspace;
  const classes = await openSupport(options.support, workspace);
  const tested = new Set(imagesIn(classes).map(digestOf));
  workspace.data.holdOut(({ images }) => images.some((image) => tested.has(digestOf(image))));
  const folds = foldsOf(classes, wholeNumber('folds', options.folds ?? 5, 2), createRandom(seed, 'folds'));
  if (folds.length === 0)
    throw new InputError('every class has one image, so none can be held out. Add more images.');
  const single = classes.filter(({ images }) => images.length === 1).map(({ name }) => name);
  if (single.length > 0)
    reporter.warn(`these classes have one image, which is never held out: ${single.join(', ')}.`);

  const configured = Object.keys(config.scorers ?? {});
  const fallback = Object.keys(config.encoders ?? {}).flatMap((name) => [
    `centroid:${name}`,
    `linear:${name}`,
  ]);
  const names =
    options.scorer === undefined ? (configured.length > 0 ? configured : fallback) : listOf(options.scorer);
  const scorers = workspace.scorers(taskFor(folds[0].support));
  const results: [string, ScorerEvaluation][] = [];
  const skipped: Skipped[] = [];
  for (const name of names) {
    try {
      const scorer = await scorers.get(name);
      await embedAhead([scorer], imagesIn(classes));
      results.push([name, await crossValidate(scorer, classes, folds, seed)]);
    } catch (error) {
      if (options.scorer !== undefined) throw error;
      skipped.push(skip(name, error));
    }
  }
  if (results.length === 0) {
    throw new InputError(`no scorer can run. ${reasonsOf(skipped)} Try --scorer ${fallback[0] ?? 'NAME'}.`);
  }
  await workspace.data.warnOfCopies(imagesIn(classes), scorers.host.task.way);
  return {
    version: 1,
    folds: folds.length,
    classes: Object.fromEntries(classes.map(({ name, images }) => [name, images.length])),
    scorers: Object.fromEntries(results),
    skipped,
    warnings: reporter.warnings,
  };
}

async function crossValidate(
  { model }: Scorer,
  classes: Split,
  folds: readonly Episode[],
  seed: number,
): Promise<ScorerEvaluation> {
  const tallies = classes.map(() => ({ asked: 0, right: 0 }));
  const mistakes = new Map<string, { actual: string; predicted: string; files: string[] }>();
  for await (const block of scoreEpisodes([model], folds, createRandom(seed, 'query order'))) {
    for (const { episode, labels, scores } of block) {
      flatten(episode.queries).forEach((image, row) => {
        const [label, answer] = [labels[row], argmax(scores[0], row)];
        tallies[label].asked++;
        if (answer === label) tallies[label].right++;
        else {
          const pair = () => ({ actual: classes[label].name, predicted: classes[answer].name, files: [] });
          memo(mistakes, `${label}/${answer}`, pair).files.push(sourceOf(image).name);
        }
      });
    }
  }
  const [right, asked] = (['right', 'asked'] as const).map((key) =>
    tallies.reduce((sum, tally) => sum + tally[key], 0),
  );
  const interval = wilsonInterval(right, asked);
  return {
    accuracy: right / asked,
    interval,
    ci95: (interval[1] - interval[0]) / 2,
    recall: Object.fromEntries(
      tallies.map(({ right, asked }, label) => [classes[label].name, asked ? right / asked : null]),
    ),
    confusions: [...mistakes.values()]
      .map(({ files, ...pair }) => ({ ...pair, count: files.length, files }))
      .sort((a, b) => b.count - a.count),
  };
}
