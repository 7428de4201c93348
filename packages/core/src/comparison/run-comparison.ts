import type { Progress, Reporter } from '../context.js';
import type { ScoringModel } from '../contracts.js';
import type { Episode } from '../episodes/episodes.js';
import { type ScoredEpisode, scoreEpisodes } from '../episodes/score-episodes.js';
import { argmax, type Matrix } from '../numeric/matrix.js';
import type { Random } from '../numeric/random.js';
import { Moments } from '../numeric/statistics.js';
import type { Accuracy, ComparisonRun } from './comparison.js';
import { EnsembleTally, type Rival } from './ensemble-tally.js';
import type { Lineup } from './lineup.js';
import { PairedGain } from './paired-gain.js';
import { Saturation } from './saturation.js';
import { verdictOn } from './verdict.js';

/** Sees every episode: `scores` follows the lineup's scorers, and `fused` its ensembles. */
export type EpisodeObserver = (scored: ScoredEpisode & { readonly fused: readonly Matrix[] }) => void;

export interface RunSettings extends Reporter {
  readonly count: number;
  /** Shuffles the queries. */
  readonly random: Random;
  readonly observers?: readonly EpisodeObserver[];
}

export type Measurements = Omit<ComparisonRun, 'way' | 'shot' | 'query' | 'skipped'>;

export async function runComparison(
  { scorers, ensembles }: Lineup,
  episodes: Iterable<Episode>,
  settings: RunSettings,
): Promise<Measurements> {
  const names = scorers.map(({ name }) => name);
  const places = new Map<Rival, number>([...names, ...ensembles].map((rival, i) => [rival, i]));
  const placeOf = (rival: Rival) => places.get(rival) as number;
  const accuracies = [...scorers, ...ensembles].map(() => new Moments());
  // The control on a baseline's own encoder is only a yardstick, unless it is the plug-ins' control too.
  const isYardstick = (each: Rival) =>
    ensembles.some(({ centring }) => centring === each) && !ensembles.some(({ control }) => control === each);
  const tallies = ensembles.filter((each) => !isYardstick(each)).map((planned) => new EnsembleTally(planned));
  const averaged = new Set(
    tallies.flatMap(({ planned, members }) =>
      planned.model.fusion.name === 'mean' ? members.map(placeOf) : [],
    ),
  );
  const saturations = new Map([...averaged].map((i) => [i, new Saturation(scorers[i].model.scoreKind)]));
  const classes = new Set<string>();
  const baselines = scorers.flatMap(({ role, name }) => (role === 'baseline' ? name : []));
  const pairs = baselines.flatMap((a, i) =>
    baselines.slice(i + 1).map((b) => ({ a, b, lead: new PairedGain() })),
  );

  const models = [...scorers, ...ensembles].map(({ model }) => model);
  const progress = settings.progress('test episodes', settings.count);
  try {
    for await (const block of scoreEpisodes(models, episodes, settings.random)) {
      for (const { episode, labels, scores: all } of block) {
        const right = all.map((scores, i) => mark(scores, labels, accuracies[i]));
        for (const tally of tallies) tally.add(episode, (rival) => right[placeOf(rival)]);
        for (const { a, b, lead } of pairs) lead.add(episode, right[placeOf(b)], right[placeOf(a)]);
        for (const [i, saturation] of saturations) saturation.add(all[i], right[i]);
        for (const name of episode.classes) classes.add(name);
        for (const observe of settings.observers ?? []) {
          observe({
            episode,
            labels,
            scores: all.slice(0, scorers.length),
            fused: all.slice(scorers.length),
          });
        }
      }
      progress.advance(block.length);
    }
  } finally {
    progress.finish();
  }

  for (const [i, { saturates }] of saturations) {
    if (!saturates) continue;
    settings.warn(
      `the softmax of "${names[i]}" saturates, so under "mean" fusion no other member can change its answers. ` +
        'Use --fusion calibrated, or raise its "temperature".',
    );
  }
  const resultsOf = (controls: boolean) =>
    tallies
      .filter(({ planned }) => planned.isControl === controls)
      .map((tally) => tally.result(accuracyOf(accuracies[placeOf(tally.planned)])));
  const fusedResults = { ensembles: resultsOf(false), controlEnsembles: resultsOf(true) };
  const alone = Object.fromEntries(
    scorers.map(({ name, role, fusion, passes, choices, model }, i) => [
      name,
      {
        role,
        ...(fusion && { fusion }),
        ...accuracyOf(accuracies[i]),
        passes,
        ...(choices && { choices }),
        ...(model.traits?.transductive && { transductive: true as const }),
      },
    ]),
  );
  const differences = pairs.map(({ a, b, lead }) => ({
    a,
    b,
    difference: lead.gain,
    ci95: lead.ci95,
    classCi95: lead.classCi95,
  }));
  const results = { scorers: alone, ...fusedResults, differences };
  return { episodes: accuracies[0].count, classes: classes.size, ...results, verdict: verdictOn(results) };
}

/** Marks each query with 1 where it is answered rightly, and adds the episode's accuracy to `accuracy`. */
function mark(scores: Matrix, labels: readonly number[], accuracy: Moments): Uint8Array {
  const right = new Uint8Array(labels.length);
  let count = 0;
  for (let row = 0; row < labels.length; row++) {
    right[row] = Number(argmax(scores, row) === labels[row]);
    count += right[row];
  }
  accuracy.add(count / labels.length);
  return right;
}

function accuracyOf({ mean, ci95 }: Moments): Accuracy {
  return { accuracy: mean, ci95 };
}

/** Each model's accuracy, and nothing else. */
export async function accuraciesOf(
  models: readonly ScoringModel[],
  episodes: Iterable<Episode>,
  random: Random,
  progress: Progress,
): Promise<Accuracy[]> {
  const accuracies = models.map(() => new Moments());
  try {
    for await (const block of scoreEpisodes(models, episodes, random)) {
      for (const { scores, labels } of block)
        for (const [i, each] of scores.entries()) mark(each, labels, accuracies[i]);
      progress.advance(block.length);
    }
  } finally {
    progress.finish();
  }
  return accuracies.map(accuracyOf);
}
