import type { Comparison, ComparisonRun } from '@fewfold/app';
import { detailLines } from './details.js';
import { overviewLines } from './overview.js';
import { sweepLines } from './sweep.js';
import { nextLine, wrap } from './text.js';

/** The verdict and one table. `details` adds every table of every run. */
export function comparisonLines(comparison: Comparison, details = false): string[] {
  const { verdict = '', runs, pooled, sweep } = comparison;
  if (sweep) return sweepLines(sweep);
  const more = details ? [runs, pooled ?? []].flat().flatMap((run) => ['', '', ...detailLines(run)]) : [];
  return [...wrap(verdict), '', ...overviewLines(comparison), ...more];
}

/** What to run after `fewfold compare ARGS`: ship what was saved, save what helps, or look closer. */
export function nextLines(comparison: Comparison, args: readonly string[]): string[] {
  const { pooled, savedAs, sweep } = comparison;
  const runs = pooled?.fittedFor ? [pooled] : comparison.runs;
  const has = (flag: string) => args.some((arg) => arg.split('=')[0] === flag);
  const next = (why: string, ...words: string[]) => ['', ...wrap(why), nextLine(...words)];
  if (sweep) return [];
  if (savedAs !== undefined) {
    const why = `Saved this combination as "${savedAs}". It is now the default scorer. To ship it, make a bundle from a folder of your classes.`;
    return next(
      why,
      'bundle',
      ...only(args, ['--config', '--data']),
      '--scorer',
      savedAs,
      '--support',
      'FOLDER',
      '--out',
      'FILE',
    );
  }
  const hint = has('--details') ? '' : 'Add --details to see every table. ';
  if (runs.every(({ ensembles }) => ensembles.length === 0) && !runs[0].skipped.length) {
    const why = `${hint}The plug-in self needs nothing but the baseline's own encoder.`;
    return next(why, 'compare', ...without(args, ['--with', ...OUTPUTS]), '--with', 'self');
  }
  const helped = runs[0].ensembles.find(({ baseline }) => runs.every((run) => isHelped(run, baseline)));
  if (helped && !has('--features') && new Set(runs.map(({ way }) => way)).size === 1) {
    const others = without(args, ['--baseline', ...OUTPUTS]);
    const why = `${hint}To use this combination in predict and bundle, save it.`;
    return next(why, 'compare', ...others, '--baseline', helped.baseline, '--save-as', 'best');
  }
  if (has('--report')) return [];
  const why = `${hint}A report shows which classes and images go wrong.`;
  return next(why, 'compare', ...without(args, OUTPUTS), '--report', 'report.html');
}

const OUTPUTS = [
  '--report',
  '--markdown',
  '--latex',
  '--latex-label',
  '--per-query',
  '--save-episodes',
  '--details',
];

/** The flag that an argument is, or is the value of. */
function flagAt(args: readonly string[], i: number): string {
  return args[i].startsWith('--') ? args[i].split('=')[0] : args[i - 1];
}

function only(args: readonly string[], flags: readonly string[]): string[] {
  return args.filter((_, i) => flags.includes(flagAt(args, i)));
}

function without(args: readonly string[], flags: readonly string[]): string[] {
  return args.filter((_, i) => !flags.includes(flagAt(args, i)));
}

/** Whether the verdict says that the plug-ins help this baseline. */
function isHelped({ ensembles, target }: ComparisonRun, baseline: string): boolean {
  const own = ensembles.filter((each) => each.baseline === baseline && !each.part);
  const judged = own.find(({ fusion }) => fusion === 'calibrated') ?? own[0];
  return (
    judged !== undefined && judged.gain > (target === undefined ? judged.gainClassCi95 : judged.gainCi95)
  );
}
