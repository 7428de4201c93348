import { InputError } from '@fewfold/core';
import { flagOf, optionsChecker, warnOfIdle } from '../options/check-options.js';
import { COMMON, type CommonOptions } from '../options/common.js';
import {
  byName,
  count,
  flag,
  names,
  number,
  type OptionsOf,
  oneOf,
  type Rule,
  text,
} from '../options/rules.js';
import type { Workspace } from '../workspace/workspace.js';

const size = count(1, 100_000);

const COMPARE = {
  /** Datasets to test on, by name, in place of the test split. Everything is still fitted on the configuration's data. */
  target: byName(text),
  /** Tasks of unequal way and shot, pooled into one run, in place of `way`, `shot` and `query`. */
  protocol: oneOf('meta-dataset'),
  /** Classes per episode, or `all` for every test class. Default 5. */
  way: { if: { const: 'all' }, else: count(2, 100_000) } as Rule<number | 'all'>,
  /** One run per shot. Default 1. */
  shot: { ...size, type: ['number', 'array'], items: size } as Rule<number | readonly number[]>,
  /** Queries per class. Default 15. */
  query: size,
  /** Default 1000. */
  episodes: count(1, 1_000_000),
  /** Unbalanced queries: way × query of them, in shares drawn from Dirichlet(this). Validation episodes get them too. */
  dirichlet: number,
  /** Frozen episodes to use in place of drawn ones. They give a run for each way and shot, and a pooled one. */
  episodesFile: text,

  /** Stored embeddings, as a file or a folder, in place of images and a graph. Their encoder is called `features`,
   * the default baseline is `protonet:features`, and a configuration is read only where `config` names one.
   */
  features: text,
  /** Default: every baseline that can run the task. */
  baseline: names,
  /** Fused together with each baseline. `self` is a plug-in from the baseline's own encoder, and `auto` chooses on `val`.
   * Default: every plug-in that can run the task, or `self` where the configuration has none.
   */
  with: names,
  /** Default: `mean`, and `calibrated` where there is a `val`. */
  fusion: names,
  /** A fraction. `gate.passed` says whether every ensemble's interval starts at or above it. */
  minGain: number,
  /** Lets `self` refine its scores over the batch of queries, and `auto` choose transductive members. */
  transductive: flag,
  /** How many episodes of `val` weights and choices are fitted on. Default: enough for 40,000 queries, from 100 to 1,000. */
  validationEpisodes: count(1, 1_000_000),
  /** Only the command has tables to print. The result always holds every figure. */
  details: flag,
  /** Also fuses each baseline with each plug-in alone. */
  each: flag,
  /** Values to try for scorers' options, by `SCORER.OPTION`. Every combination is measured, on the same episodes. */
  sweep: byName<readonly unknown[]>({ type: 'array' }),
  /** Several fit seeds, for a mean and a spread on the same episodes. */
  fitSeeds: { type: 'array', items: count(0) } as Rule<readonly number[]>,
  /** What tables call scorers, by their names. */
  displayNames: byName(text),
  /** Writes the ensemble that the verdict is about into the configuration, under this name. */
  saveAs: text,
  /** Lets `saveAs` replace an entry. */
  force: flag,

  // Files to write. None of them changes the result.
  /** One self-contained HTML page. */
  report: text,
  /** What `markdownTable` gives. */
  markdown: text,
  /** What `latexTable` gives. */
  latex: text,
  /** For `\ref`. Default `tab:fewfold`. */
  latexLabel: text,
  /** A CSV with every scorer's answer to every query. */
  perQuery: text,
  /** The episodes, for `episodesFile`. */
  saveEpisodes: text,
};

export interface CompareOptions extends CommonOptions, OptionsOf<typeof COMPARE> {}

const checkEach = optionsChecker<CompareOptions>('compare', { ...COMMON, ...COMPARE });

/** A workspace, and the comparison that is asked of it. */
export interface Experiment extends Workspace {
  readonly options: ReturnType<typeof checkEach>;
}

type Key = keyof CompareOptions;

/** Any one of `keys` rules out all of `others`. */
const CLASHES: readonly { keys: Key[]; reason: string; others: Key[] }[] = [
  {
    keys: ['episodesFile', 'protocol'],
    reason: 'fixes the task',
    others: ['way', 'shot', 'query', 'dirichlet'],
  },
  { keys: ['episodesFile'], reason: 'fixes the task', others: ['episodes', 'protocol'] },
  { keys: ['features'], reason: 'takes the place of --data', others: ['data'] },
  { keys: ['features'], reason: 'has no encoder for new images', others: ['saveAs'] },
  {
    keys: ['saveAs', 'minGain', 'report', 'perQuery'],
    reason: 'is about one comparison',
    others: ['sweep', 'fitSeeds'],
  },
];

/** Finds all that is wrong with the options by themselves, before any file is opened. */
export function checkOptions(given: CompareOptions): Experiment['options'] {
  const options = checkEach(given);
  const { minGain = 0, dirichlet = 1, shot, target, latex, saveAs, features } = options;
  refuseClashes(options);
  if (!(Math.abs(minGain) < 1))
    throw new InputError(`--min-gain is a fraction, so 0.02 means two points. ${minGain} is out of range.`);
  if (!(dirichlet >= 0.01 && dirichlet <= 1e6)) {
    throw new InputError(`--dirichlet is a concentration from 0.01 to 1000000, such as 2, not ${dirichlet}.`);
  }
  if ([shot].flat().length === 0) throw new InputError('give at least one shot.');
  if (target) checkTargets(Object.entries(target), options);
  warnOfIdle(options, ['details'], 'on a sweep, on JSON or on a Markdown or LaTeX table');
  if (!latex) warnOfIdle(options, ['latexLabel'], 'without --latex');
  if (!saveAs) warnOfIdle(options, ['force'], 'without --save-as');
  if (features) warnOfIdle(options, ['device', 'pattern', 'skipDamaged'], 'with --features');
  return options;
}

function refuseClashes(options: CompareOptions): void {
  const isGiven = (key: Key) => {
    if (key === 'sweep') return Object.keys(options.sweep ?? {}).length > 0;
    return options[key] !== undefined;
  };
  for (const { keys, reason, others } of CLASHES) {
    const [key, other] = [keys.find(isGiven), others.find(isGiven)];
    if (!key || !other) continue;
    throw new InputError(`--${flagOf(key)} ${reason}, so --${flagOf(other)} cannot be given with it.`);
  }
}

function checkTargets(targets: [string, string][], { saveEpisodes, episodesFile }: CompareOptions): void {
  if (targets.length === 0) throw new InputError('give at least one target, or leave it out.');
  if (targets.some(([name, path]) => name.trim() === '' || path === ''))
    throw new InputError('a target needs a name and a path, as in --target blood=data/blood.');
  if (targets.length === 1 || (saveEpisodes ?? episodesFile) === undefined) return;
  const flag = saveEpisodes === undefined ? '--episodes-file' : '--save-episodes';
  throw new InputError(
    `an episode file holds the episodes of one dataset, so give one --target with ${flag}.`,
  );
}
