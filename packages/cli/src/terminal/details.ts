// Every table of one run, for `compare --details`.
import type { ComparisonRun, EnsembleResult } from '@fewfold/app';
import { table } from './table.js';
import { taskName } from './task-name.js';
import { COLUMNS, count, indented, paragraphs, percent, signed, within, wrap } from './text.js';

export function detailLines(run: ComparisonRun): string[] {
  const { query, dirichlet, episodes, classes, scorers, skipped, verdict } = run;
  const alone = Object.entries(scorers).map(
    ([name, { role, fusion, accuracy, ci95, macroF1 = 0, passes, transductive }]) => [
      name,
      [role.replace('plugin', 'plug-in'), fusion, transductive && 'transductive'].filter(Boolean).join(', '),
      within(accuracy, ci95),
      percent(macroF1),
      `${passes}`,
    ],
  );
  return paragraphs([
    wrap(
      `${taskName(run)}, ${count(query, 'query', 'queries')} per class${dirichlet ? ` on average (Dirichlet ${dirichlet})` : ''}, ${count(episodes, 'episode')} ` +
        `from ${classes} test classes`,
    ),
    table(['Alone', 'Role', 'Accuracy, %', 'Macro-F1', 'Passes'], alone, 'llrrr'),
    ...(run.ensembles.length > 0 ? [ensembleTable(run), creditTable(run), notes(run)] : []),
    differenceTable(run),
    unbalancedTable(run),
    ...choiceBlocks(run),
    skipped.flatMap(({ name, reason }) => wrap(`Skipped ${name}: ${reason}`, COLUMNS, '  ')),
    wrap(verdict),
  ]);
}

function ensembleTable({ ensembles, controlEnsembles }: ComparisonRun): string[] {
  const row = (result: EnsembleResult, members: readonly string[]): string[] => [
    [result.baseline, ...members].join(' + '),
    result.fusion + (result.transductive ? ', transductive' : ''),
    within(result.accuracy, result.ci95),
    percent(result.macroF1 ?? 0),
    signed(result.gain),
    percent(result.gainCi95),
    percent(result.gainClassCi95),
  ];
  const rows = [...new Set(ensembles.map(({ baseline }) => baseline))].flatMap((baseline) => [
    ...ensembles.filter((each) => each.baseline === baseline).map((each) => row(each, each.with)),
    ...controlEnsembles
      .filter((each) => each.baseline === baseline)
      .map((each) => row(each, ensembles.some(({ part }) => part) ? each.with : ['control'])),
  ]);
  return table(
    ['Ensemble', 'Fusion', 'Accuracy, %', 'Macro-F1', 'Gain', '± episodes', '± classes'],
    rows,
    'llrrrrr',
  );
}

function creditTable({ ensembles, target }: ComparisonRun): string[] {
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
  return table(header, rows, 'llrrrrr');
}

function differenceTable({ differences = [] }: ComparisonRun): string[] {
  const rows = differences.map(({ a, b, difference, ci95, classCi95 }) => [
    `${a} minus ${b}`,
    signed(difference),
    percent(ci95),
    percent(classCi95),
  ]);
  return rows.length > 0 ? table(['Baselines', 'Difference', '± episodes', '± classes'], rows, 'lrrr') : [];
}

function unbalancedTable({ scorers, ensembles }: ComparisonRun): string[] {
  const fused = ensembles.map(
    (each) => [`${[each.baseline, ...each.with].join(' + ')}, ${each.fusion}`, each] as const,
  );
  const results = [...Object.entries(scorers), ...fused].flatMap(([name, { accuracy, unbalanced }]) =>
    unbalanced ? { name, balanced: accuracy, ...unbalanced } : [],
  );
  if (results.length === 0) return [];
  const header = ['Transductive', 'Balanced, %', `Unbalanced (Dirichlet ${results[0].dirichlet}), %`];
  const rows = results.map((each) => [each.name, percent(each.balanced), within(each.accuracy, each.ci95)]);
  return table(header, rows, 'lrr');
}

/** Scorers that chose alike share a block. */
function choiceBlocks({ scorers }: ComparisonRun): string[][] {
  const blocks = new Map<string, string[]>();
  for (const [name, { choices }] of Object.entries(scorers)) {
    const lines = choices?.flatMap(indented).join('\n');
    if (lines) blocks.set(lines, [...(blocks.get(lines) ?? []), name]);
  }
  return [...blocks].map(([lines, names]) => [...wrap(`Chosen on val for ${names.join(', ')}:`), lines]);
}

function notes({ target, ensembles, controlEnsembles }: ComparisonRun): string[] {
  const choices = ensembles
    .filter(({ auto }) => auto)
    .map((each) => `${each.with.join(',')} for ${each.baseline}`);
  return [
    'Intervals are 95%. The one over episodes holds for these test classes, and the one over classes for others like them.',
    ...(controlEnsembles.length > 0
      ? ["The control is a plain nearest centroid on the plug-in's encoder."]
      : []),
    "A gain has three parts. Centring is what a nearest centroid on the baseline's own encoder gains.",
    "Encoder is what one on the plug-in's encoder adds to that. Method is what the plug-in adds on top.",
    `The ± of Method and of Over best member is over ${target === undefined ? 'classes' : 'episodes'}. Passes are forward passes per image.`,
    ...[...new Set(choices)].map((choice) => `On val, auto chose ${choice}.`),
  ].flatMap((note) => wrap(note));
}
