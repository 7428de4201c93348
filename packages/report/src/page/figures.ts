// The two sections whose every figure is also in the comparison's JSON.
import type { Breakdown, ComparisonRun, Transduction } from '@fewfold/core';
import { type Content, markup } from '../markup.js';
import { change, controlName, ensembleName, points } from '../text.js';
import { byRun, INK, type Section, table, withInterval } from './parts.js';

export function accuracy(runs: readonly ComparisonRun[]): Section {
  return {
    id: 'accuracy',
    title: 'Accuracy',
    lead: 'Every scorer saw the same episodes. Accuracy and macro-F1 are in per cent and gain in points, with 95% intervals.',
    body: byRun(runs, (run) => [
      table(
        ['Alone', 'Role', 'Accuracy', 'Macro-F1'],
        Object.entries(run.scorers).map(([name, { role, fusion, accuracy, ci95, ...rest }]) => [
          name,
          [
            role === 'plugin' ? 'plug-in' : role,
            fusion && `, ${fusion}`,
            rest.transductive && ', transductive',
          ],
          [withInterval(points(accuracy), ci95), unbalanced(rest)],
          points(rest.macroF1 ?? 0),
        ]),
        2,
      ),
      run.ensembles.length > 0 &&
        table(
          ['Ensemble', 'Fusion', 'Accuracy', 'Macro-F1', 'Gain', '± episodes', '± classes'],
          ensemblesOf(run).map(({ name, result }) => [
            name,
            [
              result.fusion,
              result.transductive && ', transductive',
              result.parameters.length > 0 && markup` <small>(${weights(result.parameters)})</small>`,
            ],
            [withInterval(points(result.accuracy), result.ci95), unbalanced(result)],
            points(result.macroF1 ?? 0),
            change(result.gain),
            points(result.gainCi95),
            points(result.gainClassCi95),
          ]),
          2,
        ),
      run.ensembles.some(({ parameters }) => parameters.length > 0) &&
        markup`<p class="note">In brackets: what was fitted on validation classes. Calibrated fusion weighs each
          member's logits, whose scales differ.
          ${run.ensembles.some(({ auto }) => auto) && 'The plug-ins were chosen on those classes too.'}</p>`,
      run.differences?.[0] &&
        table(
          ['Baselines', 'Difference', '± episodes', '± classes'],
          run.differences.map(({ a, b, difference, ci95, classCi95 }) => [
            `${a} minus ${b}`,
            change(difference),
            points(ci95),
            points(classCi95),
          ]),
        ),
      run.dirichlet !== undefined &&
        markup`<p class="note">The queries are unbalanced, in shares from Dirichlet(${run.dirichlet}).</p>`,
      run.skipped.map(({ name, reason }) => markup`<p class="note">Skipped ${name}: ${reason}</p>`),
    ]),
  };
}

function unbalanced({ unbalanced: figure }: Transduction): Content {
  return (
    figure && markup`<br><small>unbalanced: ${withInterval(points(figure.accuracy), figure.ci95)}</small>`
  );
}

const SHARES = [
  { key: 'bothRight', label: 'Both right', ink: INK.rule },
  { key: 'onlyBaseline', label: 'Only baseline', ink: INK.baseline },
  { key: 'onlyPlugin', label: 'Only plug-in', ink: INK.ensemble },
  { key: 'bothWrong', label: 'Both wrong', ink: INK.bad },
] as const;

export function breakdown(runs: readonly ComparisonRun[]): Section {
  const keys = SHARES.map(({ label, ink }) => markup`<i style="background:${ink}"></i>${label}`);
  return {
    id: 'breakdown',
    title: 'Who is right',
    lead:
      'In per cent of all queries. A plug-in has most to add where it alone is right, and the lower the correlation ' +
      'of the two errors, the more often that is. The gain is what fusion corrected less what it broke.',
    body: byRun(runs, (run) => [
      table(
        ['Baseline and plug-in, each alone', ...keys, 'Error correlation'],
        pairsOf(run).map(([name, shares]) => [
          markup`${name}<span class="bar">${SHARES.map(
            ({ key, ink }) => markup`<b style="width:${points(shares[key])}%;background:${ink}"></b>`,
          )}</span>`,
          ...SHARES.map(({ key }) => points(shares[key])),
          shares.errorCorrelation.toFixed(2),
        ]),
      ),
      table(
        ['Ensemble', 'Fusion', 'Corrected', 'Broken', 'Gain'],
        ensemblesOf(run).map(({ name, result: { fusion, corrected, broken, gain } }) => [
          name,
          fusion,
          points(corrected),
          points(broken),
          change(gain),
        ]),
        2,
      ),
    ]),
  };
}

/** Baseline by baseline, with the controls last. */
function ensemblesOf({ ensembles, controlEnsembles }: ComparisonRun) {
  const order = ensembles.map(({ baseline }) => baseline);
  return [
    ...ensembles.map((result) => ({ result, name: ensembleName(result) })),
    ...controlEnsembles.map((result) => ({
      result,
      name: `${result.baseline} + ${controlName(result, controlEnsembles)}`,
    })),
  ].sort((a, b) => order.indexOf(a.result.baseline) - order.indexOf(b.result.baseline));
}

/** A breakdown does not depend on the fusion rule, so each pair is listed once. */
function pairsOf(run: ComparisonRun): [string, Breakdown][] {
  const pairs = ensemblesOf(run).flatMap(({ result: { baseline, breakdown } }) =>
    Object.entries(breakdown).map(([plugin, shares]) => [`${baseline} and ${plugin}`, shares] as const),
  );
  return [...new Map(pairs)];
}

function weights(parameters: readonly number[]): string {
  const shown = parameters.slice(0, 8).map((value) => Number(value.toPrecision(2)));
  return shown.join(', ') + (parameters.length > shown.length ? ', …' : '');
}
