import type { Comparison, ComparisonRun, EnsembleResult } from '@fewfold/app';
import { table } from './table.js';
import { COLUMNS, count, percent, signed, wrap } from './text.js';

export function comparisonLines({ runs }: Comparison): string[] {
  return runs.flatMap((run, i) => [...(i > 0 ? ['', ''] : []), ...runLines(run)]);
}

function runLines(run: ComparisonRun): string[] {
  const { way, shot, query, episodes, classes, scorers, skipped, verdict } = run;
  const alone = Object.entries(scorers).map(([name, { role, fusion, accuracy, ci95 }]) => [
    name,
    [role.replace('plugin', 'plug-in'), fusion].filter(Boolean).join(', '),
    `${percent(accuracy)} ± ${percent(ci95)}`,
  ]);
  const blocks = [
    wrap(
      `${way}-way ${shot}-shot, ${count(query, 'query', 'queries')} per class, ${count(episodes, 'episode')} ` +
        `from ${classes} test classes`,
    ),
    table(['Alone', 'Role', 'Accuracy, %'], alone, 'llr'),
    ...(run.ensembles.length > 0 ? [ensembleTable(run), notes(run)] : []),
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

function notes({ ensembles, controlEnsembles }: ComparisonRun): string[] {
  const choices = ensembles
    .filter(({ auto }) => auto)
    .map((each) => `${each.with.join(',')} for ${each.baseline}`);
  return [
    'Intervals are 95%: over episodes for these test classes, over classes for others like them.',
    ...(controlEnsembles.length > 0
      ? ["The control is a plain nearest centroid on the plug-in's encoder."]
      : []),
    ...[...new Set(choices)].map((choice) => `On val, auto chose ${choice}.`),
  ].flatMap((note) => wrap(note));
}
