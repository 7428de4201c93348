import type { Comparison, ComparisonRun, EnsembleResult } from '@fewfold/app';
import { table } from './table.js';
import { COLUMNS, count, percent, printable, quoted, signed, wrap } from './text.js';

export function comparisonLines({ runs, savedAs }: Comparison): string[] {
  const lines = runs.flatMap((run, i) => [...(i > 0 ? ['', ''] : []), ...runLines(run)]);
  if (savedAs === undefined) return lines;
  const next = `Next: fewfold bundle --scorer ${quoted(savedAs)} --support FOLDER --out FILE`;
  return [...lines, '', ...[`Saved the ensemble as "${savedAs}".`, next].map(printable)];
}

function runLines(run: ComparisonRun): string[] {
  const { way, shot, query, episodes, classes, scorers, skipped, verdict } = run;
  const alone = Object.entries(scorers).map(([name, { role, fusion, accuracy, ci95, passes }]) => [
    name,
    [role.replace('plugin', 'plug-in'), fusion].filter(Boolean).join(', '),
    `${percent(accuracy)} ± ${percent(ci95)}`,
    `${passes}`,
  ]);
  const blocks = [
    wrap(
      `${way}-way ${shot}-shot, ${count(query, 'query', 'queries')} per class, ${count(episodes, 'episode')} ` +
        `from ${classes} test classes`,
    ),
    table(['Alone', 'Role', 'Accuracy, %', 'Passes'], alone, 'llrr'),
    ...(run.ensembles.length > 0 ? [ensembleTable(run), creditTable(run), notes(run)] : []),
    ...choiceBlocks(run),
    skipped.flatMap(({ name, reason }) => wrap(`Skipped ${name}: ${reason}`, COLUMNS, '  ')),
    wrap(verdict),
  ];
  return blocks.filter((block) => block.length > 0).flatMap((block, i) => (i > 0 ? ['', ...block] : block));
}

function ensembleTable({ ensembles, controlEnsembles }: ComparisonRun): string[] {
  const row = (result: EnsembleResult, members: readonly string[]): string[] => [
    [result.baseline, ...members].join(' + '),
    result.fusion,
    `${percent(result.accuracy)} ± ${percent(result.ci95)}`,
    signed(result.gain),
    percent(result.gainCi95),
    percent(result.gainClassCi95),
  ];
  const rows = [...new Set(ensembles.map(({ baseline }) => baseline))].flatMap((baseline) => [
    ...ensembles.filter((each) => each.baseline === baseline).map((each) => row(each, each.with)),
    ...controlEnsembles.filter((each) => each.baseline === baseline).map((each) => row(each, ['control'])),
  ]);
  return table(['Ensemble', 'Fusion', 'Accuracy, %', 'Gain', '± episodes', '± classes'], rows, 'llrrrr');
}

function creditTable({ ensembles }: ComparisonRun): string[] {
  const part = (gain?: number) => (gain === undefined ? '-' : signed(gain));
  const lead = (gain?: number, halfWidth = 0) =>
    gain === undefined ? '-' : `${signed(gain)} ± ${percent(halfWidth)}`;
  const rows = ensembles.map((each) => [
    each.baseline,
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
