import type { Episode } from '../episodes/episodes.js';
import { Agreement } from '../numeric/statistics.js';
import type { Accuracy, Breakdown, Credit, EnsembleResult } from './comparison.js';
import type { PlannedEnsemble } from './lineup.js';
import { PairedGain } from './paired-gain.js';

/** A scorer by its name, or an ensemble. */
export type Reference = string | PlannedEnsemble;

/** One ensemble against each of its members and its controls, episode by episode. */
export class EnsembleTally {
  /** The baseline first. */
  readonly members: readonly string[];
  readonly #leads: ReadonlyMap<Reference, PairedGain>;
  readonly #changes = new Agreement();
  readonly #agreements: readonly Agreement[];

  constructor(readonly planned: PlannedEnsemble) {
    this.members = [planned.baseline, ...planned.with];
    const references = [...this.members, planned.control ?? [], planned.centring ?? []].flat();
    this.#leads = new Map(references.map((reference) => [reference, new PairedGain()]));
    this.#agreements = planned.with.map(() => new Agreement());
  }

  /** `rightOf` marks each query with 1 where it was answered rightly. */
  add(episode: Episode, rightOf: (reference: Reference) => Uint8Array): void {
    const [before, after] = [rightOf(this.planned.baseline), rightOf(this.planned)];
    for (const [reference, lead] of this.#leads) lead.add(episode, rightOf(reference), after);
    this.#changes.add(before, after);
    for (const [i, agreement] of this.#agreements.entries())
      agreement.add(before, rightOf(this.planned.with[i]));
  }

  result(accuracy: Accuracy): EnsembleResult {
    const { baseline, with: plugins, auto, part, model, temperatures, passes, isControl } = this.planned;
    const leadOver = (reference: Reference) => this.#leads.get(reference) as PairedGain;
    const bestMember = this.members.reduce((best, name) =>
      leadOver(name).gain < leadOver(best).gain ? name : best,
    );
    const [gain, best] = [leadOver(baseline), leadOver(bestMember)];
    const [control, centring] = [this.planned.control, this.planned.centring].map(
      (reference) => reference && leadOver(reference),
    );
    const breakdowns = this.#agreements.map(breakdownOf);
    return {
      baseline,
      with: plugins,
      ...(auto && { auto }),
      ...(part && { part }),
      ...(model.traits?.transductive && { transductive: true }),
      fusion: model.fusion.name,
      parameters: model.fusion.parameters,
      ...(temperatures && { temperatures }),
      ...accuracy,
      ...fieldsOfLead('gain', gain),
      corrected: this.#changes.shares.onlySecond,
      broken: this.#changes.shares.onlyFirst,
      errorCorrelation: breakdowns.reduce((sum, each) => sum + each.errorCorrelation, 0) / breakdowns.length,
      breakdown: Object.fromEntries(plugins.map((name, i) => [name, breakdowns[i]])),
      passes,
      bestMember,
      ...fieldsOfLead('overBestMember', best),
      ...(control && fieldsOfLead('overControl', control)),
      ...(centring && fieldsOfLead('overCentring', centring)),
      ...(!isControl && { credit: creditOf(gain.gain, control?.gain, centring?.gain) }),
    };
  }
}

/** A lead and its two intervals, as in `gain`, `gainCi95` and `gainClassCi95`. */
function fieldsOfLead<Name extends string>(name: Name, { gain, ci95, classCi95 }: PairedGain) {
  const fields = { [name]: gain, [`${name}Ci95`]: ci95, [`${name}ClassCi95`]: classCi95 };
  return fields as Record<Name | `${Name}Ci95` | `${Name}ClassCi95`, number>;
}

function creditOf(gain: number, overControl = 0, overCentring?: number): Credit {
  return {
    ...(overCentring !== undefined && { centring: gain - overCentring }),
    encoder: (overCentring ?? gain) - overControl,
    method: overControl,
  };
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
