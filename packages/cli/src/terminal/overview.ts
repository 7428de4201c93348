// The one table that `compare` prints: a block of rows for each task, and on targets a column for each.
import type { Comparison, ComparisonRun, EnsembleResult, ScorerResult } from '@fewfold/app';
import { accuracyOf, range, taskName, traitsOf } from './results.js';
import { table } from './table.js';
import { type Cell, count, type Lines, percent, signed, within, wrap } from './text.js';

interface Method {
  readonly label: string;
  readonly members: readonly string[];
  readonly result: (ScorerResult | EnsembleResult) & Partial<EnsembleResult>;
}

export function overviewLines(comparison: Comparison): Lines {
  const { runs: all, pooled, means = [] } = comparison;
  // A file of many shapes has too many runs for a table, so the pooled one stands for them.
  const runs = pooled?.fittedFor ? [pooled] : [all, pooled ?? []].flat();
  const targets = [...new Set(runs.flatMap(({ target }) => target ?? []))];
  const perTarget = runs.length / Math.max(1, targets.length);
  const onEachTarget = (task: number) => runs.filter((_, i) => i % perTarget === task);
  // The first row of a block names its task.
  const blocks = runs
    .slice(0, perTarget)
    .map((run, task) => (targets.length > 1 ? targetBlock(onEachTarget(task), means) : taskBlock(run)));
  const columns = targets.length > 1 ? [...targets, 'Mean'] : ['Accuracy, %', 'Macro-F1', 'Gain'];
  const [[title = ''], ...rows] = blocks.flatMap((block, i) => (i > 0 ? [[], ...block] : block));
  return [table([title, ...columns], rows), '', wrap(noteOn(runs))];
}

function taskBlock(run: ComparisonRun): Cell[][] {
  const onTarget = run.target !== undefined;
  const rows = methodsOf(run).flatMap(({ label, result }) => {
    const { macroF1 = 0, gain, gainCi95, gainClassCi95, unbalanced } = result;
    const margin = onTarget ? gainCi95 : gainClassCi95;
    return [
      [label, accuracyOf(result), percent(macroF1), within(gain, margin, signed)],
      ...(unbalanced ? [['  on unbalanced queries', accuracyOf(unbalanced)]] : []),
    ];
  });
  // With nothing to fuse, how the baselines differ is the result.
  const differences = run.ensembles.length > 0 ? [] : (run.differences ?? []);
  for (const { a, b, difference, ci95, classCi95 } of differences)
    rows.push([`${a} minus ${b}`, '', '', within(difference, onTarget ? ci95 : classCi95, signed)]);
  return [[taskName(run)], ...rows];
}

/** `runs` has one task on each target. They share one fit, and so their methods, unless their ways differ. */
function targetBlock(runs: readonly ComparisonRun[], means: NonNullable<Comparison['means']>): Cell[][] {
  const [{ shot, shapes }] = runs;
  const methods = runs.map(methodsOf);
  const distinct = new Map(methods.flat().map((method) => [method.label, method]));
  const rows = [...distinct.values()].flatMap(({ label, members, result: { fusion = null } }) => {
    const results = methods.map((own) => own.find((each) => each.label === label)?.result);
    const mean = means
      .filter((row) => (shapes || row.shot === shot) && row.fusion === fusion)
      .find((row) => `${[row.scorer, ...row.with]}` === `${members}`);
    return [
      [label, ...[...results, mean].map(accuracyOf)],
      ['  gain', ...[...results, mean].map((each) => within(each?.gain, each?.gainCi95, signed))],
      ['  on unbalanced queries', ...results.map((each) => accuracyOf(each?.unbalanced))],
    ].filter((row) => row.slice(1).some(Boolean));
  });
  const ways = range(runs.map(({ way }) => way));
  return [[`${shapes ? 'Unequal tasks' : `${ways}-way ${shot}-shot`}, accuracy in %`], ...rows];
}

/** Each baseline with its ensembles under it, and then the other scorers alone. Controls are left to `--details`. */
function methodsOf({ scorers, ensembles }: ComparisonRun): Method[] {
  const method = (members: readonly string[], result: Method['result']): Method => {
    const notes = traitsOf(result);
    return { label: members.join(' + ') + (notes && ` (${notes})`), members, result };
  };
  return Object.entries(scorers)
    .filter(([, { role }]) => role !== 'control')
    .flatMap(([name, result]) => [
      method([name], result),
      ...ensembles
        .filter(({ baseline }) => baseline === name)
        .map((each) => method([name, ...each.with], each)),
    ]);
}

function noteOn(runs: readonly ComparisonRun[]): string {
  const ensembles = runs.flatMap((run) => run.ensembles);
  const skipped = runs.flatMap((run) => run.skipped.map(({ name, reason }) => `Skipped ${name}: ${reason}`));
  const hasGains = ensembles.length > 0 || runs.some(({ differences }) => differences?.length);
  return [
    `${sampleOf(runs)}.`,
    runs[0].target === undefined && hasGains
      ? 'Each ± is a 95% interval. An accuracy could move that far with other episodes, and a gain could move that far with other test classes.'
      : 'Each ± is a 95% interval over episodes.',
    ...(ensembles.some(({ auto }) => auto) ? ['The plug-ins were chosen on val classes.'] : []),
    ...new Set(skipped),
  ].join(' ');
}

function sampleOf(runs: readonly ComparisonRun[]): string {
  // The last run is the pooled one, where there is one.
  const { episodes, classes, target, dirichlet, shapes } = runs[runs.length - 1];
  const share = runs.length === 1 ? '' : shapes && !runs[0].shapes ? ' in all' : ' for each task';
  const source = target === undefined ? ` from ${classes} test classes` : '';
  const queries = dirichlet ? `, with unbalanced queries (Dirichlet ${dirichlet})` : '';
  return count(episodes, 'episode') + share + source + queries;
}
