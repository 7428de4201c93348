import type { Comparison, ComparisonRun, EnsembleResult } from '@fewfold/app';
import { sweepLines } from './sweep.js';
import { table } from './table.js';
import { COLUMNS, count, percent, printable, quoted, signed, wrap } from './text.js';

export function comparisonLines({ runs, savedAs, sweep }: Comparison): string[] {
  if (sweep) return sweepLines(sweep);
  const lines = runs.flatMap((run, i) => [...(i > 0 ? ['', ''] : []), ...runLines(run)]);
  if (savedAs === undefined) return lines;
  const next = `Next: fewfold bundle --scorer ${quoted(savedAs)} --support FOLDER --out FILE`;
  return [...lines, '', ...[`Saved the ensemble as "${savedAs}".`, next].map(printable)];
}

function runLines(run: ComparisonRun): string[] {
  const { way, shot, query, dirichlet, episodes, classes, scorers, skipped, verdict } = run;
  const alone = Object.entries(scorers).map(
    ([name, { role, fusion, accuracy, ci95, passes, transductive }]) => [
      name,
      [role.replace('plugin', 'plug-in'), fusion, transductive && 'transductive'].filter(Boolean).join(', '),
      `${percent(accuracy)} ± ${percent(ci95)}`,
      `${passes}`,
    ],
  );
  const blocks = [
    wrap(
      `${way}-way ${shot}-shot, ${count(query, 'query', 'queries')} per class${dirichlet ? ` on average (Dirichlet ${dirichlet})` : ''}, ${count(episodes, 'episode')} ` +
        `from ${classes} test classes`,
    ),
    table(['Alone', 'Role', 'Accuracy, %', 'Passes'], alone, 'llrr'),
    ...(run.ensembles.length > 0 ? [ensembleTable(run), creditTable(run), notes(run)] : []),
    differenceTable(run),
    unbalancedTable(run),
    ...choiceBlocks(run),
    skipped.flatMap(({ name, reason }) => wrap(`Skipped ${name}: ${reason}`, COLUMNS, '  ')),
    wrap(verdict),
  ];
  return blocks.filter((block) => block.length > 0).flatMap((block, i) => (i > 0 ? ['', ...block] : block));
}

function ensembleTable({ ensembles, controlEnsembles }: ComparisonRun): string[] {
  const row = (result: EnsembleResult, members: readonly string[]): string[] => [
    [result.baseline, ...members].join(' + '),
    result.fusion + (result.transductive ? ', transductive' : ''),
    `${percent(result.accuracy)} ± ${percent(result.ci95)}`,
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
  return table(['Ensemble', 'Fusion', 'Accuracy, %', 'Gain', '± episodes', '± classes'], rows, 'llrrrr');
}

function creditTable({ ensembles }: ComparisonRun): string[] {
  const part = (gain?: number) => (gain === undefined ? '-' : signed(gain));
  const lead = (gain?: number, halfWidth = 0) =>
    gain === undefined ? '-' : `${signed(gain)} ± ${percent(halfWidth)}`;
  const rows = ensembles.map((each) => [
    each.part ? `${each.baseline} + ${each.with[0]}` : each.baseline,
    each.fusion,
    part(each.credit?.centring),
    part(each.credit?.encoder),
    lead(each.overControl, each.overControlClassCi95),
    lead(each.overBestMember, each.overBestMemberClassCi95),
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
  const rows = results.map(({ name, balanced, accuracy, ci95 }) => [
    name,
    percent(balanced),
    `${percent(accuracy)} ± ${percent(ci95)}`,
  ]);
  return table(
    ['Transductive', 'Balanced, %', `Unbalanced (Dirichlet ${results[0].dirichlet}), %`],
    rows,
    'lrr',
  );
}

/** Scorers that chose alike share a block. */
function choiceBlocks({ scorers }: ComparisonRun): string[][] {
  const blocks = new Map<string, string[]>();
  for (const [name, { choices }] of Object.entries(scorers)) {
    const lines = choices
      ?.flatMap((choice) => wrap(choice, COLUMNS - 2, '  ').map((line) => `  ${line}`))
      .join('\n');
    if (lines) blocks.set(lines, [...(blocks.get(lines) ?? []), name]);
  }
  return [...blocks].map(([lines, names]) => [...wrap(`Chosen on val for ${names.join(', ')}:`), lines]);
}

function notes({ ensembles, controlEnsembles }: ComparisonRun): string[] {
  const choices = ensembles
    .filter(({ auto }) => auto)
    .map((each) => `${each.with.join(',')} for ${each.baseline}`);
  return [
    'Intervals are 95%: over episodes for these test classes, over classes for others like them.',
    ...(controlEnsembles.length > 0
      ? ["The control is a plain nearest centroid on the plug-in's encoder."]
      : []),
    "A gain has three parts. Centring is what a control on the baseline's own encoder gains, Encoder what the plug-in's control adds to that, and Method the lead over that control, ± over classes. Passes are forward passes per image.",
    ...[...new Set(choices)].map((choice) => `On val, auto chose ${choice}.`),
  ].flatMap((note) => wrap(note));
}
