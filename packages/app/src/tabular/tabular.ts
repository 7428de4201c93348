import { InputError, unknownName } from '@fewfold/core';
import { GBRFF_VARIANTS, type GbrffOptions, type GbrffVariant, idleParameters } from '@fewfold/gbrff';
import { loadExamples, runProtocol, type TableLayout, type TabularMethod } from '@fewfold/tabular';
import { flag, names, number, object, optionsChecker, text, warnOfIdle } from '../options/check-options.js';
import { listOf, type Names, type RunOptions, threadsOf, wholeNumber } from '../options/common.js';

export interface TabularOptions
  extends Omit<TableLayout, 'ignore'>,
    Pick<RunOptions, 'threads' | 'reporter'>,
    Omit<GbrffOptions, 'variant' | 'seed'> {
  /** A CSV file with a header row. */
  readonly data: string;
  /** Columns that are not features, such as ids. */
  readonly ignore?: Names;
  /** Any of `pbrff`, `gbrff0.5`, `gbrff1`, `gbrff1.5` and `gbrff2`. Default `gbrff2`. */
  readonly method?: Names;
  /** Stratified 70/30 splits. Default 20. */
  readonly splits?: number;
  /** Chooses each method's parameters by 5-fold grid search on each split's training rows. Given ones stay. */
  readonly tune?: boolean;
  /** Tunes on a sample of about this many training rows. Implies `tune`. */
  readonly tuneRows?: number;
  /** Draws the splits and folds. Default 0. */
  readonly seed?: number;
  /** Draws the frequencies and landmarks. Default 0. */
  readonly fitSeed?: number;
}

const checkOptions = optionsChecker<TabularOptions>(
  'tabular',
  {
    threads: number,
    reporter: object,
    data: text,
    label: text,
    ignore: names,
    decimal: text,
    method: names,
    splits: number,
    tune: flag,
    tuneRows: number,
    seed: number,
    fitSeed: number,
    rounds: number,
    frequencies: number,
    gamma: number,
    lambda: number,
    beta: number,
    cost: number,
  },
  ['data', 'label'],
);

export interface TabularResult {
  readonly version: 1;
  readonly rows: number;
  readonly features: number;
  /** The number of rows of each class. */
  readonly classes: Readonly<Record<string, number>>;
  readonly splits: number;
  readonly tuned: boolean;
  readonly methods: Readonly<Partial<Record<GbrffVariant, TabularMethod>>>;
  readonly warnings: readonly string[];
}

/** Measures PBRFF and the GBRFF variants on a table, by the protocol of their paper. All meet the same splits. */
export async function tabular(given: TabularOptions): Promise<TabularResult> {
  const options = checkOptions(given);
  const methods = methodsOf(options.method ?? 'gbrff2');
  const splits = wholeNumber('splits', options.splits ?? 20, 1);
  const splitSeed = wholeNumber('seed', options.seed ?? 0, 0);
  const threads = threadsOf(options);
  const tuneRows = tuneRowsOf(options);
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

function tuneRowsOf({ tune, tuneRows }: TabularOptions): number {
  if (tuneRows !== undefined) return wholeNumber('tuneRows', tuneRows, 1);
  return tune ? Number.POSITIVE_INFINITY : 0;
}
