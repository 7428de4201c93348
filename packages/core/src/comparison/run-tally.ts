import type { ScoredEpisode } from '../episodes/score-episodes.js';
import type { Accuracy, ComparisonRun, EnsembleResult, ScorerResult } from './comparison.js';
import { type Reference, tallyEnsemble } from './ensemble-tally.js';
import type { ComparedScorer, Lineup, PlannedEnsemble } from './lineup.js';
import { ModelTally } from './model-tally.js';
import { PairedGain } from './paired-gain.js';
import { verdictOn } from './verdict.js';

export type Measurements = Omit<ComparisonRun, 'way' | 'shot' | 'query' | 'skipped'>;

/** All the figures of one run. Its memory grows with classes and scorers, not with episodes. */
export class RunTally {
  readonly #references: readonly Reference[];
  readonly #models: readonly ModelTally[];
  readonly #leads: { model: ModelTally; rival: ModelTally; lead: PairedGain }[] = [];
  readonly #ensembles = new Map<PlannedEnsemble, (accuracy: Accuracy) => EnsembleResult>();
  readonly #pairs: readonly { a: string; b: string; lead: PairedGain }[];

  constructor(private readonly lineup: Lineup) {
    const { scorers, ensembles } = lineup;
    this.#references = [...scorers.map(({ name }) => name), ...ensembles];
    this.#models = this.#references.map(() => new ModelTally());
    const follow = (model: Reference, rival: Reference): PairedGain => {
      const lead = new PairedGain();
      this.#leads.push({ model: this.#tallyOf(model), rival: this.#tallyOf(rival), lead });
      return lead;
    };
    for (const each of ensembles) {
      // The control on a baseline's own encoder is only a yardstick, unless it is the plug-ins' control too.
      const servesAs = (part: 'centring' | 'control') => ensembles.some((other) => other[part] === each);
      if (!servesAs('centring') || servesAs('control'))
        this.#ensembles.set(each, tallyEnsemble(each, follow));
    }
    const baselines = scorers.flatMap(({ role, name }) => (role === 'baseline' ? name : []));
    this.#pairs = baselines.flatMap((a, i) =>
      baselines.slice(i + 1).map((b) => ({ a, b, lead: follow(a, b) })),
    );
  }

  /** Its scores are those of the lineup's scorers, and then of its ensembles. */
  add(scored: ScoredEpisode): void {
    for (const [place, tally] of this.#models.entries()) tally.add(scored, scored.scores[place]);
    for (const { model, rival, lead } of this.#leads) lead.add(scored.episode, rival.right, model.right);
  }

  /** With a `target`, whose classes are all that there are, gains are judged by their interval over episodes. */
  result(target?: string): Measurements {
    const ensemblesOf = (controls: boolean) =>
      [...this.#ensembles]
        .filter(([{ isControl }]) => isControl === controls)
        .map(([planned, resultWith]) => ({
          ...resultWith(this.#tallyOf(planned).result),
          ...(target !== undefined && { interval: 'episodes' as const }),
        }));
    const run = {
      ...(target !== undefined && { target }),
      episodes: this.#models[0].accuracies.count,
      classes: this.#models[0].classes.size,
      scorers: Object.fromEntries(this.lineup.scorers.map((each) => [each.name, this.#resultOf(each)])),
      ensembles: ensemblesOf(false),
      controlEnsembles: ensemblesOf(true),
      differences: this.#pairs.map(({ lead: { gain, ci95, classCi95 }, ...pair }) => ({
        ...pair,
        difference: gain,
        ci95,
        classCi95,
      })),
    };
    return { ...run, verdict: verdictOn(run) };
  }

  #resultOf({ name, role, fusion, passes, choices, model }: ComparedScorer): ScorerResult {
    return {
      role,
      ...(fusion && { fusion }),
      ...this.#tallyOf(name).result,
      passes,
      ...(choices && { choices }),
      ...(model.traits?.transductive && { transductive: true }),
    };
  }

  #tallyOf(reference: Reference): ModelTally {
    return this.#models[this.#references.indexOf(reference)];
  }
}
