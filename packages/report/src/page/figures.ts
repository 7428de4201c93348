// The sections of tables, whose every figure is also in the comparison's JSON.
import {
  type Comparison,
  type ComparisonRun,
  type EnsembleResult,
  marginOf,
  type ScorerResult,
} from '@fewfold/core';
import { type Content, markup } from '../markup.js';
import { ensembleName, ensemblesOf, taskName } from '../runs.js';
import { type PaperFigure, paperTable } from '../tables/paper-table.js';
import { change, points } from '../text.js';
import { bullets, INK, lead, legend, note, type Row, table, withInterval } from './parts.js';

/** The paper's table, for runs that belong side by side: those on targets, or those that are also pooled. */
export function overview(comparison: Comparison): Content {
  const { columns, groups, caption } = paperTable(comparison);
  const cellOf = ({ text, isBest }: PaperFigure): Content => {
    const [value, halfWidth] = text.split(' ± ');
    const interval = halfWidth && markup` <small class="interval">± ${halfWidth}</small>`;
    return [isBest ? markup`<b>${value}</b>` : value, interval];
  };
  const rows = groups.flat().map(({ label, isDetail, figures }) => ({
    Method: isDetail ? markup`<small>${label}</small>` : label,
    ...Object.fromEntries(columns.map((column, i) => [column, cellOf(figures[i])])),
  }));
  return [lead`${caption}`, table(rows)];
}

export function accuracy(runs: readonly ComparisonRun[]): Content {
  return [
    lead`Every scorer saw the same episodes. Accuracy and macro-F1 are in per cent and gain in points,
      with 95% intervals.`,
    byRun(runs, accuracyTables),
  ];
}

function accuracyTables(run: ComparisonRun): Content {
  const alone = Object.entries(run.scorers).map(([name, each]) => ({
    Alone: name,
    Role: [each.role === 'plugin' ? 'plug-in' : each.role, each.fusion && `, ${each.fusion}`, mark(each)],
    ...measures(each),
  }));
  const fused = ensemblesOf(run).map((each) => ({
    Ensemble: ensembleName(each),
    Fusion: [each.fusion, mark(each), weights(each)],
    ...measures(each),
    Gain: change(each.gain),
    '± episodes': points(each.gainCi95),
    '± classes': points(each.gainClassCi95),
  }));
  const differences = (run.differences ?? []).map(({ a, b, difference, ci95, classCi95 }) => ({
    Baselines: `${a} minus ${b}`,
    Difference: change(difference),
    '± episodes': points(ci95),
    '± classes': points(classCi95),
  }));
  return [
    table(alone, 2),
    table(fused, 2),
    run.ensembles.some(({ parameters }) => parameters.length > 0) &&
      note`In brackets: what was fitted on validation classes. Calibrated fusion weighs each member's
        logits, whose scales differ.
        ${run.ensembles.some(({ auto }) => auto) && 'The plug-ins were chosen on those classes too.'}`,
    table(differences),
    run.dirichlet !== undefined &&
      note`The queries are unbalanced, in shares from Dirichlet(${run.dirichlet}).`,
    run.skipped.map(({ name, reason }) => note`Skipped ${name}: ${reason}`),
  ];
}

function mark({ transductive }: ScorerResult | EnsembleResult): Content {
  return transductive && ', transductive';
}

function measures({ accuracy, ci95, macroF1, unbalanced }: ScorerResult | EnsembleResult): Row {
  const below = unbalanced && withInterval(points(unbalanced.accuracy), unbalanced.ci95);
  return {
    Accuracy: [
      withInterval(points(accuracy), ci95),
      below && markup`<br><small>unbalanced: ${below}</small>`,
    ],
    'Macro-F1': points(macroF1 ?? 0),
  };
}

function weights({ parameters }: EnsembleResult): Content {
  const shown = parameters.slice(0, 8).map((value) => Number(value.toPrecision(2)));
  return shown.length > 0 && markup` <small>(${shown.join(', ')}${parameters.length > 8 && ', …'})</small>`;
}

export function credit(runs: readonly ComparisonRun[]): Content {
  const over = runs[0].target === undefined ? 'classes' : 'episodes';
  return [
    lead`Three parts add up to each gain. Centring is what a plain nearest centroid on the baseline's own
      encoder gains. Encoder is what one on the plug-in's encoder adds to that. Method is the lead over
      that control. Intervals are over ${over}, and passes are forward passes per image.`,
    byRun(runs, creditTable),
  ];
}

function creditTable({ ensembles, scorers }: ComparisonRun): Content {
  const part = (gain?: number) => (gain === undefined ? '–' : change(gain));
  const ahead = (each: EnsembleResult, key: 'overControl' | 'overBestMember') =>
    each[key] === undefined ? '–' : withInterval(change(each[key]), marginOf(each, key));
  const rows = ensembles.map((each) => ({
    Ensemble: ensembleName(each),
    Fusion: each.fusion,
    'Best member': each.bestMember,
    Centring: part(each.credit?.centring),
    Encoder: part(each.credit?.encoder),
    Method: ahead(each, 'overControl'),
    'Over best member': ahead(each, 'overBestMember'),
    Passes: each.passes,
  }));
  const notes = Object.entries(scorers).map(
    ([name, { choices }]) =>
      choices && [note`What was chosen for ${name}, without the test classes:`, bullets(choices, 'note')],
  );
  return [table(rows, 3), notes];
}

const SHARES = [
  { key: 'bothRight', label: 'Both right', ink: INK.rule },
  { key: 'onlyBaseline', label: 'Only baseline', ink: INK.baseline },
  { key: 'onlyPlugin', label: 'Only plug-in', ink: INK.ensemble },
  { key: 'bothWrong', label: 'Both wrong', ink: INK.bad },
] as const;

export function breakdown(runs: readonly ComparisonRun[]): Content {
  return [
    lead`In per cent of all queries. A plug-in has most to add where it alone is right, and the lower the
      correlation of the two errors, the more often that is. The gain is what fusion corrected less what
      it broke.`,
    byRun(runs, breakdownTables),
  ];
}

function breakdownTables(run: ComparisonRun): Content {
  const pairs = ensemblesOf(run).flatMap(({ baseline, breakdown }) =>
    Object.entries(breakdown).map(([plugin, shares]) => [`${baseline} and ${plugin}`, shares] as const),
  );
  // A breakdown does not depend on the fusion rule, so each pair is listed once.
  const alone = [...new Map(pairs)].map(([name, shares]) => {
    const bar = SHARES.map(
      ({ key, ink }) => markup`<b style="width:${points(shares[key])}%;background:${ink}"></b>`,
    );
    return {
      'Baseline and plug-in, each alone': markup`${name}<span class="bar">${bar}</span>`,
      ...Object.fromEntries(SHARES.map(({ key, label }) => [label, points(shares[key])])),
      'Error correlation': shares.errorCorrelation.toFixed(2),
    };
  });
  const fused = ensemblesOf(run).map((each) => ({
    Ensemble: ensembleName(each),
    Fusion: each.fusion,
    Corrected: points(each.corrected),
    Broken: points(each.broken),
    Gain: change(each.gain),
  }));
  return [legend(SHARES), table(alone), table(fused, 2)];
}

function byRun(runs: readonly ComparisonRun[], body: (run: ComparisonRun) => Content): Content {
  return runs.map((run) => [runs.length > 1 && markup`<h3>${taskName(run)}</h3>`, body(run)]);
}
