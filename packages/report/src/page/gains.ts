import { type Comparison, type ComparisonRun, decisive, groupBy, marginOf, outcomeOf } from '@fewfold/core';
import { dot, ruleX, ruleY } from '@observablehq/plot';
import { type Content, markup } from '../markup.js';
import { ensemblesOf, type ShownEnsemble, taskName } from '../runs.js';
import { change, counted, points } from '../text.js';
import { strips } from './charts.js';
import { INK, legend, note, withInterval } from './parts.js';

const CONTROL = markup`The control puts a plain nearest centroid on the plug-in's encoder, to show what the
  encoder is worth by itself.`;

/** The top of the page: each run's verdict, and a forest plot of its gains. All runs share one scale. */
export function gains({ runs, gate }: Comparison): Content {
  const all = runs.flatMap(ensemblesOf);
  const ends = all.flatMap(({ gain, gainClassCi95 }) => [gain - gainClassCi95, gain + gainClassCi95]);
  const marks = [0, gate?.minGain ?? 0];
  const domain = [Math.min(...marks, ...ends), Math.max(0.002, ...marks, ...ends)].map((x) => 100 * x);
  const onTargets = runs[0].target !== undefined;
  const hasControl = all.some(({ isControl }) => isControl);
  const keys = [{ label: 'With the plug-ins', ink: INK.ensemble }];
  if (hasControl) keys.push({ label: 'With the control', ink: INK.control });
  return [
    runs.map((run) => card(run, domain, gate?.minGain)),
    gate &&
      markup`<p id="gate">
        <b class="${gate.passed ? 'helps' : 'harms'}">The gate ${gate.passed ? 'passed' : 'failed'}.</b>
        It asks that every ${onTargets ? 'thick' : 'thin'} line with the plug-ins start at or above
        ${change(gate.minGain)} points, the dashed line.
      </p>`,
    all.length > 0 && [
      legend(keys),
      note`Lines are 95% intervals. The thick one is over episodes, and holds for these test classes.
        The thin one is over classes, and holds for others like them.
        ${onTargets ? "A target's classes are all that there are, so the thick" : 'The thin'} one is
        the ± beside the plot, and the verdict rests on it.
        The verdict's fusion rule, in bold, was fixed before the test.
        ${hasControl && CONTROL}`,
    ],
  ];
}

function card(run: ComparisonRun, domain: readonly number[], minGain?: number): Content {
  const judged = decisive(run.ensembles);
  const outcomes = new Set(judged.map(outcomeOf));
  const { strip, axis } = strips(440, 34, domain);
  const row = (result: ShownEnsemble): Content => {
    const { gain, fusion, transductive, isControl } = result;
    const stroke = isControl ? INK.control : INK.ensemble;
    const ends = (halfWidth: number) => ({ x1: 100 * (gain - halfWidth), x2: 100 * (gain + halfWidth) });
    const plot = strip(`${change(gain)} ± ${points(marginOf(result))} points`, [
      ruleX([0], { strokeOpacity: 0.7 }),
      minGain === undefined ? null : ruleX([100 * minGain], { strokeDasharray: '3 3' }),
      ruleY([0], { ...ends(result.gainClassCi95), stroke, strokeWidth: 1.5 }),
      ruleY([0], { ...ends(result.gainCi95), stroke, strokeWidth: 6 }),
      dot([[100 * gain, 0]], { r: 4, fill: 'var(--card)', stroke, strokeWidth: 2 }),
    ]);
    return markup`<div class="gain${judged.includes(result) && ' judged'}">
      <span>+ ${result.with.join(' + ')} <small>${fusion}${transductive && ', transductive'}</small></span>
      ${plot}
      <output>${withInterval(change(gain), marginOf(result))}</output>
    </div>`;
  };
  const groups = [...groupBy(ensemblesOf(run), ({ baseline }) => baseline)].map(([baseline, own]) => [
    markup`<h3>${baseline} <small>${points(run.scorers[baseline].accuracy)}% alone</small></h3>`,
    own.map(row),
  ]);
  const foot = markup`<div class="gain"><span></span>${axis('Gain over the baseline, in points')}</div>`;
  return markup`<article class="card ${outcomes.size === 1 ? [...outcomes][0] : 'unclear'}">
    <h2>
      ${taskName(run)}
      <small>${counted(run.episodes, 'episode')} from ${run.classes} test classes,
        ${counted(run.query, 'query', 'queries')} per class</small>
    </h2>
    <p class="verdict">${run.verdict.replaceAll(' ± ', '\u00a0±\u00a0')}</p>
    ${groups.length > 0 && [groups, foot]}
  </article>`;
}
