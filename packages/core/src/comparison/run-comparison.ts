import type { Reporter } from '../context.js';
import type { ScoringModel } from '../contracts.js';
import type { Episode } from '../episodes/episodes.js';
import { type ScoredEpisode, scoreEpisodes } from '../episodes/score-episodes.js';
import type { Ensemble } from '../fusion/ensembler.js';
import { argmax, type Matrix } from '../numeric/matrix.js';
import type { Random } from '../numeric/random.js';
import { Agreement, Moments } from '../numeric/statistics.js';
import type { Accuracy, Breakdown, ComparisonRun, EnsembleResult, ScorerResult } from './comparison.js';
import { PairedGain } from './paired-gain.js';
import { Saturation } from './saturation.js';
import { verdictOn } from './verdict.js';

/** What is to be compared. Every member of an ensemble is among `scorers`. */
export interface Lineup {
  readonly scorers: readonly ComparedScorer[];
  readonly ensembles: readonly PlannedEnsemble[];
}

export interface ComparedScorer extends Pick<ScorerResult, 'role' | 'fusion'> {
  readonly name: string;
  readonly model: ScoringModel;
}

export interface PlannedEnsemble extends Pick<EnsembleResult, 'baseline' | 'with' | 'auto'> {
  readonly model: Ensemble;
  readonly isControl: boolean;
}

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
  const accuracies = scorers.map(() => new Moments());
  const tallies = ensembles.map((planned) => new EnsembleTally(planned, names));
  const averaged = new Set(
    tallies.flatMap(({ planned, members }) => (planned.model.fusion.name === 'mean' ? members : [])),
  );
  const saturations = new Map([...averaged].map((i) => [i, new Saturation(scorers[i].model.scoreKind)]));
  const classes = new Set<string>();

  const models = [...scorers, ...ensembles].map(({ model }) => model);
  const progress = settings.progress('test episodes', settings.count);
  try {
    for await (const block of scoreEpisodes(models, episodes, settings.random)) {
      for (const { scores: all, ...rest } of block) {
        const [scored, fused] = [
          { ...rest, scores: all.slice(0, scorers.length) },
          all.slice(scorers.length),
        ];
        const right = scored.scores.map((scores, i) => mark(scores, scored.labels, accuracies[i]));
        for (const [i, tally] of tallies.entries()) tally.add(scored, fused[i], right);
        for (const [i, saturation] of saturations) saturation.add(scored.scores[i], right[i]);
        for (const name of scored.episode.classes) classes.add(name);
        for (const observe of settings.observers ?? []) observe({ ...scored, fused });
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
    tallies.filter(({ planned }) => planned.isControl === controls).map((tally) => tally.result());
  const fusedResults = { ensembles: resultsOf(false), controlEnsembles: resultsOf(true) };
  return {
    episodes: accuracies[0].count,
    classes: classes.size,
    scorers: Object.fromEntries(
      scorers.map(({ name, role, fusion }, i) => [
        name,
        { role, ...(fusion && { fusion }), ...accuracyOf(accuracies[i]) },
      ]),
    ),
    ...fusedResults,
    verdict: verdictOn(fusedResults),
  };
}

class EnsembleTally {
  /** Places in the lineup, the baseline first. */
  readonly members: readonly number[];
  readonly #accuracy = new Moments();
  readonly #gain = new PairedGain();
  readonly #changes = new Agreement();
  readonly #agreements: readonly Agreement[];

  constructor(
    readonly planned: PlannedEnsemble,
    names: readonly string[],
  ) {
    this.members = [planned.baseline, ...planned.with].map((name) => names.indexOf(name));
    this.#agreements = planned.with.map(() => new Agreement());
  }

  add({ episode, labels }: ScoredEpisode, fused: Matrix, right: readonly Uint8Array[]): void {
    const [before, after] = [right[this.members[0]], mark(fused, labels, this.#accuracy)];
    this.#gain.add(episode, before, after);
    this.#changes.add(before, after);
    for (const [i, agreement] of this.#agreements.entries())
      agreement.add(before, right[this.members[i + 1]]);
  }

  result(): EnsembleResult {
    const { baseline, with: plugins, auto, model } = this.planned;
    const breakdowns = this.#agreements.map(breakdownOf);
    return {
      baseline,
      with: plugins,
      ...(auto && { auto }),
      fusion: model.fusion.name,
      parameters: model.fusion.parameters,
      ...accuracyOf(this.#accuracy),
      gain: this.#gain.gain,
      gainCi95: this.#gain.ci95,
      gainClassCi95: this.#gain.classCi95,
      corrected: this.#changes.shares.onlySecond,
      broken: this.#changes.shares.onlyFirst,
      errorCorrelation: breakdowns.reduce((sum, each) => sum + each.errorCorrelation, 0) / breakdowns.length,
      breakdown: Object.fromEntries(plugins.map((name, i) => [name, breakdowns[i]])),
    };
  }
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

function breakdownOf({ shares, correlation }: Agreement): Breakdown {
  const { both, onlyFirst, onlySecond, neither } = shares;
  return {
    bothRight: both,
    onlyBaseline: onlyFirst,
    onlyPlugin: onlySecond,
    bothWrong: neither,
    errorCorrelation: correlation,
  };
}
