import { InputError, unknownName } from '@fewfold/core';
import { GBRFF_VARIANTS, type GbrffOptions, type GbrffVariant, idleParameters } from '@fewfold/gbrff';
import { loadExamples, runProtocol, type TableLayout, type TabularMethod } from '@fewfold/tabular';
import { optionsChecker, warnOfIdle } from '../options/check-options.js';
import {
  type CommandResult,
  listOf,
  type Names,
  RUN,
  type RunOptions,
  threadsOf,
} from '../options/common.js';
import { count, flag, names, number, type OptionsOf, text } from '../options/rules.js';

const TABULAR = {
  /** A CSV file with a header row. */
  data: text,
  /** Columns that are not features, such as ids. */
  ignore: names,
  /** Any of `pbrff`, `gbrff0.5`, `gbrff1`, `gbrff1.5` and `gbrff2`. Default `gbrff2`. */
  method: names,
  /** Stratified 70/30 splits. Default 20. */
  splits: count(1, 10_000),
  /** Chooses each method's parameters by 5-fold grid search on each split's training rows. Given ones stay. */
  tune: flag,
  /** Tunes on a sample of about this many training rows. Implies `tune`. */
  tuneRows: count(1),
  /** Draws the splits and folds. Default 0. */
  seed: count(0),
  /** Draws the frequencies and landmarks. Default 0. */
  fitSeed: number,
};

export interface TabularOptions
  extends OptionsOf<typeof TABULAR, 'data'>,
    Pick<RunOptions, 'threads' | 'reporter'>,
    Omit<TableLayout, 'ignore'>,
    Omit<GbrffOptions, 'variant' | 'seed'> {}

const checkOptions = optionsChecker<TabularOptions>(
  'tabular',
  {
    ...TABULAR,
    threads: RUN.threads,
    reporter: RUN.reporter,
    label: text,
    decimal: text,
    rounds: count(1, 1_000_000),
    frequencies: number,
    gamma: number,
    lambda: number,
    beta: number,
    cost: number,
  },
  ['data', 'label'],
);

export interface TabularResult extends CommandResult {
  readonly rows: number;
  readonly features: number;
  /** The number of rows of each class. */
  readonly classes: Readonly<Record<string, number>>;
  readonly splits: number;
  readonly tuned: boolean;
  readonly methods: Readonly<Partial<Record<GbrffVariant, TabularMethod>>>;
}

/** Measures PBRFF and the GBRFF variants on a table, by the protocol of their paper. All meet the same splits. */
export async function tabular(given: TabularOptions): Promise<TabularResult> {
  const options = checkOptions(given);
  const methods = methodsOf(options.method ?? 'gbrff2');
  const { splits = 20, seed: splitSeed = 0, tune } = options;
  const tuneRows = options.tuneRows ?? (tune ? Number.POSITIVE_INFINITY : 0);
  const threads = threadsOf(options);
  warnOfIdle(options, idleParameters(methods), `on ${methods.join(' or ')}`);
  const { reporter, rounds, frequencies, gamma, lambda, beta, cost, fitSeed } = options;
  const parameters = { rounds, frequencies, gamma, lambda, beta, cost, seed: fitSeed };
  const layout = { ...options, ignore: listOf(options.ignore ?? []) };
  const { examples, classes } = await loadExamples(options.data, layout, reporter);
  const protocol = { methods, parameters, splits, splitSeed, tuneRows, threads };
  return {
    version: 1,
    rows: examples.rows.rows,
    features: examples.rows.cols,
    classes,
    splits,
    tuned: tuneRows > 0,
    methods: await runProtocol(examples, protocol, reporter),
    warnings: reporter.warnings,
  };
}

function methodsOf(names: Names): GbrffVariant[] {
  const list = listOf(names);
  return (list.length > 0 ? list : ['']).map((name) => {
    const variant = GBRFF_VARIANTS.find((known) => known === name);
    if (!variant) throw new InputError(unknownName('method', name, GBRFF_VARIANTS));
    return variant;
  });
}
