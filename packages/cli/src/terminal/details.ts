// Every table of one run, for `compare --details`.
import type { ComparisonRun } from '@fewfold/app';
import { accuracyOf, taskName, traitsOf } from './results.js';
import { table } from './table.js';
import {
  COLUMNS,
  count,
  indented,
  joined,
  type Lines,
  paragraphs,
  percent,
  signed,
  within,
  wrap,
} from './text.js';

export function detailLines(run: ComparisonRun): Lines {
  const { query, dirichlet, episodes, classes, skipped, verdict } = run;
  const spread = dirichlet ? ` on average (Dirichlet ${dirichlet})` : '';
  const queries = `${count(query, 'query', 'queries')} per class${spread}`;
  return paragraphs([
    wrap(`${taskName(run)}, ${queries}, ${count(episodes, 'episode')} from ${classes} test classes`),
    scorerTable(run),
    ensembleTable(run),
    creditTable(run),
    run.ensembles.length > 0 && notes(run),
    differenceTable(run),
    unbalancedTable(run),
    ...choiceBlocks(run),
    skipped.map(({ name, reason }) => wrap(`Skipped ${name}: ${reason}`, COLUMNS, '  ')),
    wrap(verdict),
  ]);
}

function scorerTable({ scorers }: ComparisonRun): Lines {
  const rows = Object.entries(scorers).map(([name, each]) => [
    name,
    joined([each.role.replace('plugin', 'plug-in'), traitsOf(each)]),
    accuracyOf(each),
    percent(each.macroF1 ?? 0),
    `${each.passes}`,
  ]);
  return table(['Alone', 'Role', 'Accuracy, %', 'Macro-F1', 'Passes'], rows, 'll');
}

function ensembleTable({ ensembles, controlEnsembles }: ComparisonRun): Lines {
  const hasParts = ensembles.some(({ part }) => part);
  const controls = controlEnsembles.map((each) => (hasParts ? each : { ...each, with: ['control'] }));
  const rows = [...new Set(ensembles.map(({ baseline }) => baseline))]
    .flatMap((baseline) => [...ensembles, ...controls].filter((each) => each.baseline === baseline))
    .map((each) => [
      [each.baseline, ...each.with].join(' + '),
      traitsOf(each),
      accuracyOf(each),
      percent(each.macroF1 ?? 0),
      signed(each.gain),
      percent(each.gainCi95),
      percent(each.gainClassCi95),
    ]);
  const header = ['Ensemble', 'Fusion', 'Accuracy, %', 'Macro-F1', 'Gain', '± episodes', '± classes'];
  return table(header, rows, 'll');
}

function creditTable({ ensembles, target }: ComparisonRun): Lines {
  const part = (gain?: number) => (gain === undefined ? '-' : signed(gain));
  const lead = (gain?: number, halfWidth?: number) => within(gain, halfWidth, signed) || '-';
  const rows = ensembles.map((each) => [
    each.part ? `${each.baseline} + ${each.with[0]}` : each.baseline,
    each.fusion,
    part(each.credit?.centring),
    part(each.credit?.encoder),
    lead(each.overControl, target === undefined ? each.overControlClassCi95 : each.overControlCi95),
    lead(each.overBestMember, target === undefined ? each.overBestMemberClassCi95 : each.overBestMemberCi95),
    `${each.passes}`,
  ]);
  const header = ['Gain of', 'Fusion', 'Centring', 'Encoder', 'Method', 'Over best member', 'Passes'];
  return table(header, rows, 'll');
}

function differenceTable({ differences = [] }: ComparisonRun): Lines {
  const rows = differences.map(({ a, b, difference, ci95, classCi95 }) => [
    `${a} minus ${b}`,
    signed(difference),
    percent(ci95),
    percent(classCi95),
  ]);
  return table(['Baselines', 'Difference', '± episodes', '± classes'], rows);
}

function unbalancedTable({ scorers, ensembles }: ComparisonRun): Lines {
  const fused = ensembles.map(
    (each) => [`${[each.baseline, ...each.with].join(' + ')}, ${each.fusion}`, each] as const,
  );
  const results = [...Object.entries(scorers), ...fused].flatMap(([name, { accuracy, unbalanced }]) =>
    unbalanced ? { name, balanced: accuracy, ...unbalanced } : [],
  );
  if (results.length === 0) return [];
  const header = ['Transductive', 'Balanced, %', `Unbalanced (Dirichlet ${results[0].dirichlet}), %`];
  const rows = results.map((each) => [each.name, percent(each.balanced), accuracyOf(each)]);
  return table(header, rows);
}

/** Scorers that chose alike share a block. */
function choiceBlocks({ scorers }: ComparisonRun): Lines {
  const blocks = new Map<string, string[]>();
  for (const [name, { choices }] of Object.entries(scorers)) {
    const lines = choices?.flatMap(indented).join('\n');
    if (lines) blocks.set(lines, [...(blocks.get(lines) ?? []), name]);
  }
  return [...blocks].map(([lines, names]) => [
    wrap(`Chosen on val for ${names.join(', ')}:`),
    lines.split('\n'),
  ]);
}

function notes({ target, ensembles, controlEnsembles }: ComparisonRun): Lines {
  const choices = ensembles
    .filter(({ auto }) => auto)
    .map((each) => `${each.with.join(',')} for ${each.baseline}`);
  return wrap([
    'Intervals are 95%. The one over episodes holds for these test classes, and the one over classes for others like them.',
    controlEnsembles.length > 0 && "The control is a plain nearest centroid on the plug-in's encoder.",
    "A gain has three parts. Centring is what a nearest centroid on the baseline's own encoder gains.",
    "Encoder is what one on the plug-in's encoder adds to that. Method is what the plug-in adds on top.",
    `The ± of Method and of Over best member is over ${target === undefined ? 'classes' : 'episodes'}. Passes are forward passes per image.`,
    [...new Set(choices)].map((choice) => `On val, auto chose ${choice}.`),
  ]);
}
