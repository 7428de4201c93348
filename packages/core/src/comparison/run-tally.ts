import type { ScoredEpisode } from '../episodes/score-episodes.js';
import type { ComparisonRun, ScorerResult } from './comparison.js';
import { EnsembleTally, type Reference } from './ensemble-tally.js';
import type { Lineup } from './lineup.js';
import { ModelTally } from './model-tally.js';
import { PairedGain } from './paired-gain.js';
import { Saturation } from './saturation.js';
import { verdictOn } from './verdict.js';

export type Measurements = Omit<ComparisonRun, 'way' | 'shot' | 'query' | 'skipped'>;

/** All the figures of one run. Its memory grows with classes and scorers, not with episodes. */
export class RunTally {
  readonly #places: ReadonlyMap<Reference, number>;
  readonly #models: readonly ModelTally[];
  readonly #ensembles: readonly EnsembleTally[];
  readonly #saturations: ReadonlyMap<string, Saturation>;
  readonly #pairs: readonly { a: string; b: string; lead: PairedGain }[];
  readonly #classes = new Set<string>();
  #episodes = 0;

  constructor(private readonly lineup: Lineup) {
    const { scorers, ensembles } = lineup;
    const references = [...scorers.map(({ name }) => name), ...ensembles];
    this.#places = new Map(references.map((reference, place) => [reference, place]));
    this.#models = references.map(() => new ModelTally());
    // The control on a baseline's own encoder is only a yardstick, unless it is the plug-ins' control too.
    const isYardstick = (each: Reference) =>
      ensembles.some(({ centring }) => centring === each) &&
      !ensembles.some(({ control }) => control === each);
    this.#ensembles = ensembles.filter((each) => !isYardstick(each)).map((each) => new EnsembleTally(each));
    const averaged = this.#ensembles.flatMap(({ planned, members }) =>
      planned.model.fusion.name === 'mean' ? members : [],
    );
    this.#saturations = new Map(
      averaged.map((name) => [name, new Saturation(scorers[this.#placeOf(name)].model.scoreKind)]),
    );
    const baselines = scorers.flatMap(({ role, name }) => (role === 'baseline' ? name : []));
    this.#pairs = baselines.flatMap((a, i) =>
      baselines.slice(i + 1).map((b) => ({ a, b, lead: new PairedGain() })),
    );
  }

  /** Its scores are those of the lineup's scorers, and then of its ensembles. */
  add(scored: ScoredEpisode): void {
    const { episode, scores } = scored;
    const right = this.#models.map((tally, place) => tally.add(scored, scores[place]));
    const rightOf = (reference: Reference) => right[this.#placeOf(reference)];
    for (const tally of this.#ensembles) tally.add(episode, rightOf);
    for (const { a, b, lead } of this.#pairs) lead.add(episode, rightOf(b), rightOf(a));
    for (const [name, saturation] of this.#saturations)
      saturation.add(scores[this.#placeOf(name)], rightOf(name));
    for (const name of episode.classes) this.#classes.add(name);
    this.#episodes++;
  }

  /** The scorers that are so sure of themselves that a mean with others changes nothing. */
  get saturated(): string[] {
    return [...this.#saturations].flatMap(([name, { saturates }]) => (saturates ? name : []));
  }

  /** With a `target`, whose classes are all that there are, gains are judged by their interval over episodes. */
  result(target?: string): Measurements {
    const ensemblesOf = (controls: boolean) =>
      this.#ensembles
        .filter(({ planned }) => planned.isControl === controls)
        .map((tally) => ({
          ...tally.result(this.#models[this.#placeOf(tally.planned)].result),
          ...(target !== undefined && { interval: 'episodes' as const }),
        }));
    const results = {
      scorers: this.#scorerResults(),
      ensembles: ensemblesOf(false),
      controlEnsembles: ensemblesOf(true),
      differences: this.#pairs.map(({ a, b, lead: { gain, ci95, classCi95 } }) => ({
        a,
        b,
        difference: gain,
        ci95,
        classCi95,
      })),
    };
    return {
      ...(target !== undefined && { target }),
      episodes: this.#episodes,
      classes: this.#classes.size,
      ...results,
      verdict: verdictOn(results),
    };
  }

  #scorerResults(): Record<string, ScorerResult> {
    return Object.fromEntries(
      this.lineup.scorers.map(({ name, role, fusion, passes, choices, model }, place) => [
        name,
        {
          role,
          ...(fusion && { fusion }),
          ...this.#models[place].result,
          passes,
          ...(choices && { choices }),
          ...(model.traits?.transductive && { transductive: true as const }),
        },
      ]),
    );
  }

  #placeOf(reference: Reference): number {
    return this.#places.get(reference) as number;
  }
}
