import { InputError, type Reporter, unknownName } from '@fewfold/core';
import {
  examplesOf,
  GBRFF_VARIANTS,
  type GbrffOptions,
  type GbrffVariant,
  runTrials,
  settingsOf,
  type TrialResult,
} from '@fewfold/gbrff';
import { checkOptions } from './check-options.js';
import { readTable, type Table, type TableLayout } from './csv/table.js';
import {
  collecting,
  listOf,
  type Names,
  type RunOptions,
  threadsOf,
  wholeNumber,
} from './workspace/options.js';

/** One to test on, and two so that every fold of a grid search has the class. */
const FEWEST_ROWS = 3;

export interface TabularOptions
  extends TableLayout,
    Pick<RunOptions, 'threads' | 'reporter'>,
    Omit<GbrffOptions, 'variant' | 'seed'> {
  /** A CSV file with a header row. */
  readonly data: string;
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

export interface TabularMethod {
  /** The mean over splits. */
  readonly accuracy: number;
  /** The population standard deviation over splits. They share rows, so it gives no confidence interval. */
  readonly sd: number;
  /** Means over splits, each on one thread. */
  readonly fitSeconds: number;
  readonly tuneSeconds: number;
  readonly byRounds: readonly { readonly rounds: number; readonly accuracy: number }[];
  readonly bySplit: readonly Pick<TrialResult, 'accuracy' | 'parameters'>[];
}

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
export async function tabular(options: TabularOptions): Promise<TabularResult> {
  checkOptions(options, 'data', 'label');
  const methods = methodsOf(options.method ?? 'gbrff2');
  const splits = wholeNumber('splits', options.splits ?? 20, 1);
  const splitSeed = wholeNumber('seed', options.seed ?? 0, 0);
  const threads = threadsOf(options);
  const tuneRows = tuneRowsOf(options);
  const reporter = collecting(options.reporter);
  const { rounds, frequencies, gamma, lambda, beta, cost, fitSeed } = options;
  const given = { rounds, frequencies, gamma, lambda, beta, cost, seed: fitSeed };
  const checkpoints = checkpointsUpTo(settingsOf(given, 1).rounds);
  const { examples, classes } = await loadExamples(options, reporter);

  const shared = { examples, splitSeed, tuneRows, checkpoints };
  const trials = methods.flatMap((variant) =>
    Array.from({ length: splits }, (_, split) => ({ ...shared, options: { ...given, variant }, split })),
  );
  const progress = reporter.progress(tuneRows ? 'Tuning and fitting' : 'Fitting', trials.length);
  const results = await runTrials(trials, threads, progress).finally(() => progress.finish());
  return {
    version: 1,
    rows: examples.rows.rows,
    features: examples.rows.cols,
    classes,
    splits,
    tuned: tuneRows > 0,
    methods: Object.fromEntries(
      methods.map((name, m) => [name, summarise(results.slice(m * splits, (m + 1) * splits), checkpoints)]),
    ),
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

/** 1, 2, 5, 10, 20, 50, … and `rounds` itself. */
function checkpointsUpTo(rounds: number): number[] {
  const series = [1, 10, 100, 1e3, 1e4].flatMap((decade) => [decade, 2 * decade, 5 * decade]);
  return [...series.filter((count) => count < rounds), rounds];
}

async function loadExamples(options: TabularOptions, reporter: Reporter) {
  try {
    const table = await readTable(options.data, options, (message) => reporter.warn(message));
    return {
      classes: countClasses(table, options.label, reporter),
      examples: examplesOf(table.features, table.labels),
    };
  } catch (cause) {
    throw cause instanceof InputError
      ? new InputError(`${options.data}: ${cause.message}`, { cause })
      : cause;
  }
}

function countClasses(
  { labels, rowNumbers }: Table,
  column: string,
  reporter: Reporter,
): Record<string, number> {
  const counts = new Map<string, number>();
  for (const label of labels.toSorted()) counts.set(label, (counts.get(label) ?? 0) + 1);
  const spellings = new Map<string | number, string>();
  for (const [label, count] of counts) {
    const name = JSON.stringify(label);
    if (count < FEWEST_ROWS) {
      throw new InputError(
        `row ${rowNumbers[labels.indexOf(label)]}: class ${name} has only ${count} of the ${FEWEST_ROWS} rows it needs. ` +
          `Correct it, or check that column "${column}" holds classes: it has ${counts.size} different values.`,
      );
    }
    const meaning = Number.isNaN(Number(label)) ? label.toLowerCase() : Number(label);
    if (spellings.has(meaning)) reporter.warn(`${spellings.get(meaning)} and ${name} count as two classes.`);
    spellings.set(meaning, name);
  }
  return Object.fromEntries(counts);
}

function summarise(results: readonly TrialResult[], checkpoints: readonly number[]): TabularMethod {
  const mean = (of: (result: TrialResult) => number) =>
    results.reduce((sum, result) => sum + of(result), 0) / results.length;
  const accuracy = mean((result) => result.accuracy);
  return {
    accuracy,
    sd: Math.sqrt(mean((result) => (result.accuracy - accuracy) ** 2)),
    fitSeconds: mean((result) => result.fitSeconds),
    tuneSeconds: mean((result) => result.tuneSeconds),
    byRounds: checkpoints.map((rounds, i) => ({ rounds, accuracy: mean((result) => result.curve[i]) })),
    bySplit: results.map(({ accuracy, parameters }) => ({ accuracy, parameters })),
  };
}
