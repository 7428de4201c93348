import type { Comparison, ComparisonRun } from '@fewfold/app';
import { detailLines } from './details.js';
import { overviewLines } from './overview.js';
import { sweepLines } from './sweep.js';
import { flagsOf, type Lines, nextLine, wrap } from './text.js';

const OUTPUTS = [
  '--report',
  '--markdown',
  '--latex',
  '--latex-label',
  '--per-query',
  '--save-episodes',
  '--details',
];

/** The verdict and one table. `details` adds every table of every run. */
export function comparisonLines(comparison: Comparison, details = false): Lines {
  const { verdict = '', runs, pooled, sweep } = comparison;
  if (sweep) return sweepLines(sweep);
  const more = details && [runs, pooled ?? []].flat().map((run) => ['', '', detailLines(run)]);
  return [wrap(verdict), '', overviewLines(comparison), more];
}

/** What to run after `fewfold compare ARGS`: ship what was saved, save what helps, or look closer. */
export function nextLines(comparison: Comparison, args: readonly string[]): Lines {
  const { pooled, savedAs, sweep } = comparison;
  const runs = pooled?.fittedFor ? [pooled] : comparison.runs;
  // The flag that each argument is, or is the value of.
  const flags = args.map((arg, i) => (arg.startsWith('--') ? arg.split('=')[0] : args[i - 1]));
  const again = (why: string, changes: Record<string, string>): Lines => {
    const added = flagsOf(changes);
    const kept = args.filter((_, i) => ![...OUTPUTS, ...added].includes(flags[i]));
    const hint = flags.includes('--details') ? '' : 'Add --details to see every table. ';
    return [wrap(hint + why), nextLine('compare', ...kept, ...added)];
  };
  if (sweep) return [];
  if (savedAs !== undefined) {
    const why = `Saved this combination as "${savedAs}". It is now the default scorer. To ship it, make a bundle from a folder of your classes.`;
    const kept = args.filter((_, i) => ['--config', '--data'].includes(flags[i]));
    return [
      wrap(why),
      nextLine('bundle', ...kept, '--scorer', savedAs, '--support', 'FOLDER', '--out', 'FILE'),
    ];
  }
  if (runs.every(({ ensembles }) => ensembles.length === 0) && !runs[0].skipped.length)
    return again("The plug-in self needs nothing but the baseline's own encoder.", { with: 'self' });
  const helped = runs[0].ensembles.find(({ baseline }) => runs.every((run) => isHelped(run, baseline)));
  if (helped && !flags.includes('--features') && new Set(runs.map(({ way }) => way)).size === 1) {
    const why = 'To use this combination in predict and bundle, save it.';
    return again(why, { baseline: helped.baseline, saveAs: 'best' });
  }
  if (flags.includes('--report')) return [];
  return again('A report shows which classes and images go wrong.', { report: 'report.html' });
}

/** Whether the verdict says that the plug-ins help this baseline. */
function isHelped({ ensembles, target }: ComparisonRun, baseline: string): boolean {
  const own = ensembles.filter((each) => each.baseline === baseline && !each.part);
  const judged = own.find(({ fusion }) => fusion === 'calibrated') ?? own[0];
  return (
    judged !== undefined && judged.gain > (target === undefined ? judged.gainClassCi95 : judged.gainCi95)
  );
}
