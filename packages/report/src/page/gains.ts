import {
  type Comparison,
  type ComparisonRun,
  decisive,
  type EnsembleResult,
  marginOf,
  outcomeOf,
} from '@fewfold/core';
import { dot, ruleX, ruleY } from '@observablehq/plot';
import { type Content, markup } from '../markup.js';
import { taskName } from '../tables/task-name.js';
import { change, controlName, counted, points } from '../text.js';
import { INK, legend, strips, withInterval } from './parts.js';

/** The top of the page: each run's verdict, and a forest plot of its gains. All runs share one scale. */
export function gains({ runs, gate }: Comparison): Content {
  const all = runs.flatMap((run) => [...run.ensembles, ...run.controlEnsembles]);
  const ends = all.flatMap(({ gain, gainClassCi95 }) => [gain - gainClassCi95, gain + gainClassCi95]);
  const marks = [0, gate?.minGain ?? 0];
  const domain = [Math.min(...marks, ...ends), Math.max(0.002, ...marks, ...ends)].map((x) => 100 * x);
  const onTargets = runs[0].target !== undefined;
  const keys = [
    { label: 'With the plug-ins', ink: INK.ensemble },
    ...(runs.some((run) => run.controlEnsembles.length > 0)
      ? [{ label: 'With the control', ink: INK.control }]
      : []),
  ];
  return [
    runs.map((run) => card(run, domain, gate?.minGain)),
    gate &&
      markup`<p id="gate"><b class="${gate.passed ? 'helps' : 'harms'}">The gate ${gate.passed ? 'passed' : 'failed'}.</b>
        It asks that every ${onTargets ? 'thick' : 'thin'} line with the plug-ins start at or above ${change(gate.minGain)} points, the dashed line.</p>`,
    all.length > 0 &&
      markup`${legend(keys)}<p class="note">Lines are 95% intervals. The thick one is over episodes, and holds for
        these test classes. The thin one is over classes, and holds for others like them.
        ${onTargets ? "A target's classes are all that there are, so the thick" : 'The thin'} one is the ± beside the plot,
        and the verdict rests on it. The verdict's fusion rule, in bold, was fixed before the test.
        ${keys.length > 1 && "The control puts a plain nearest centroid on the plug-in's encoder, to show what the encoder is worth by itself."}</p>`,
  ];
}

function card(run: ComparisonRun, domain: readonly number[], minGain?: number): Content {
  const judged = decisive(run.ensembles);
  const outcomes = new Set(judged.map(outcomeOf));
  const { strip, axis } = strips(440, 34, domain);
  const row = (result: EnsembleResult): Content => {
    const isControl = run.controlEnsembles.includes(result);
    const ink = isControl ? INK.control : INK.ensemble;
    const interval = (half: number, strokeWidth: number) =>
      ruleY([0], {
        x1: 100 * (result.gain - half),
        x2: 100 * (result.gain + half),
        stroke: ink,
        strokeWidth,
      });
    const plot = strip(`${change(result.gain)} ± ${points(marginOf(result))} points`, [
      ruleX([0], { strokeOpacity: 0.7 }),
      minGain === undefined ? null : ruleX([100 * minGain], { strokeDasharray: '3 3' }),
      interval(result.gainClassCi95, 1.5),
      interval(result.gainCi95, 6),
      dot([[100 * result.gain, 0]], { r: 4, fill: 'var(--card)', stroke: ink, strokeWidth: 2 }),
    ]);
    return markup`<div class="gain${judged.includes(result) && ' judged'}">
      <span>+ ${isControl ? controlName(result, run.controlEnsembles) : result.with.join(' + ')} <small>${result.fusion}${result.transductive && ', transductive'}</small></span>
      ${plot}<output>${withInterval(change(result.gain), marginOf(result))}</output></div>`;
  };
  const groups = [...new Set(run.ensembles.map(({ baseline }) => baseline))].map((baseline) => [
    markup`<h3>${baseline} <small>${points(run.scorers[baseline].accuracy)}% alone</small></h3>`,
    [...run.ensembles, ...run.controlEnsembles].filter((each) => each.baseline === baseline).map(row),
  ]);
  return markup`<article class="card ${outcomes.size === 1 ? [...outcomes][0] : 'unclear'}">
    <h2>${taskName(run)} <small>${counted(run.episodes, 'episode')} from ${run.classes} test classes,
      ${counted(run.query, 'query', 'queries')} per class</small></h2>
    <p class="verdict">${run.verdict.replaceAll(' ± ', '\u00a0±\u00a0')}</p>
    ${groups.length > 0 && markup`${groups}<div class="gain"><span></span>${axis('Gain over the baseline, in points')}</div>`}</article>`;
}
