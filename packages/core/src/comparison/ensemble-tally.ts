import type { Accuracy, Credit, EnsembleResult } from './comparison.js';
import type { PlannedEnsemble } from './lineup.js';
import type { PairedGain } from './paired-gain.js';

/** A scorer by its name, or an ensemble. */
export type Reference = string | PlannedEnsemble;

/** Starts to follow an ensemble's lead over each member and control. What it returns gives the result so far. */
export function tallyEnsemble(
  planned: PlannedEnsemble,
  follow: (model: Reference, rival: Reference) => PairedGain,
): (accuracy: Accuracy) => EnsembleResult {
  const { baseline, with: plugins, auto, part, model, temperatures, passes, isControl } = planned;
  const members = [baseline, ...plugins].map((name) => ({ name, lead: follow(planned, name) }));
  const gain = members[0].lead;
  const control = planned.control && follow(planned, planned.control);
  const centring = planned.centring && follow(planned, planned.centring);
  const pluginsAlone = plugins.map((name) => follow(name, baseline));
  return (accuracy) => {
    const best = members.reduce((best, member) => (member.lead.gain < best.lead.gain ? member : best));
    const breakdowns = pluginsAlone.map(({ breakdown }) => breakdown);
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
      corrected: gain.breakdown.onlyPlugin,
      broken: gain.breakdown.onlyBaseline,
      errorCorrelation: breakdowns.reduce((sum, each) => sum + each.errorCorrelation, 0) / breakdowns.length,
      breakdown: Object.fromEntries(plugins.map((name, i) => [name, breakdowns[i]])),
      passes,
      bestMember: best.name,
      ...fieldsOfLead('overBestMember', best.lead),
      ...(control && fieldsOfLead('overControl', control)),
      ...(centring && fieldsOfLead('overCentring', centring)),
      ...(!isControl && { credit: creditOf(gain.gain, control?.gain, centring?.gain) }),
    };
  };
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
