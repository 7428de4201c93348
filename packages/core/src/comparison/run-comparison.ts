import type { Progress, Reporter } from '../context.js';
import type { ScoringModel } from '../contracts.js';
import type { Episode } from '../episodes/episodes.js';
import { type ScoredEpisode, scoreEpisodes } from '../episodes/score-episodes.js';
import type { Matrix } from '../numeric/matrix.js';
import type { Random } from '../numeric/random.js';
import type { Accuracy } from './comparison.js';
import type { Lineup } from './lineup.js';
import { ModelTally } from './model-tally.js';
import { type Measurements, RunTally } from './run-tally.js';
import { ENOUGH_QUERIES, saturates } from './saturation.js';

/** Sees every episode: `scores` follows the lineup's scorers, and `fused` its ensembles. */
export type EpisodeObserver = (scored: ScoredEpisode & { readonly fused: readonly Matrix[] }) => void;

export interface RunSettings extends Reporter {
  readonly count: number;
  /** Shuffles the queries. */
  readonly random: Random;
  readonly observers?: readonly EpisodeObserver[];
  /** The target that the episodes come from, if any. */
  readonly target?: string;
}

export async function runComparison(
  lineup: Lineup,
  episodes: Iterable<Episode>,
  settings: RunSettings,
): Promise<Measurements> {
  const { count, random, observers = [], target } = settings;
  const tally = new RunTally(lineup);
  const models = [...lineup.scorers, ...lineup.ensembles].map(({ model }) => model);
  const alone = lineup.scorers.length;
  const progress = settings.progress(target === undefined ? 'test episodes' : `episodes of ${target}`, count);
  const sample: ScoredEpisode[] = [];
  let queries = 0;
  await forEachScored(models, episodes, random, progress, (scored) => {
    tally.add(scored);
    if (queries < ENOUGH_QUERIES) sample.push(scored);
    queries += scored.labels.length;
    for (const observe of observers)
      observe({ ...scored, scores: scored.scores.slice(0, alone), fused: scored.scores.slice(alone) });
  });
  const result = tally.result(target);
  const averaged = [...result.ensembles, ...result.controlEnsembles].filter(
    ({ fusion }) => fusion === 'mean',
  );
  for (const [place, { name, model }] of lineup.scorers.entries()) {
    const isAveraged = averaged.some((each) => each.baseline === name || each.with.includes(name));
    if (!isAveraged || !saturates(model.scoreKind, place, sample)) continue;
    settings.warn(
      `the softmax of "${name}" saturates: it is so sure of its answers that no plug-in can overrule it under "mean" fusion. ` +
        'Use --fusion calibrated, or raise its "temperature".',
    );
  }
  return result;
}

/** Each model's accuracy, and nothing else. */
export async function accuraciesOf(
  models: readonly ScoringModel[],
  episodes: Iterable<Episode>,
  random: Random,
  progress: Progress,
): Promise<Accuracy[]> {
  const tallies = models.map(() => new ModelTally());
  await forEachScored(models, episodes, random, progress, (scored) => {
    for (const [i, tally] of tallies.entries()) tally.add(scored, scored.scores[i]);
  });
  return tallies.map(({ result }) => result);
}

export async function forEachScored(
  models: readonly ScoringModel[],
  episodes: Iterable<Episode>,
  random: Random,
  progress: Progress,
  visit: (scored: ScoredEpisode) => void,
): Promise<void> {
  try {
    for await (const block of scoreEpisodes(models, episodes, random)) {
      for (const scored of block) visit(scored);
      progress.advance(block.length);
    }
  } finally {
    progress.finish();
  }
}
