// The protocol of the GBRFF paper (Gautheron et al., 2020): repeated stratified 70/30 splits, the same for every method.
import type { Reporter } from '@fewfold/core';
import {
  type Examples,
  type ExperimentResult,
  type GbrffOptions,
  type GbrffVariant,
  runExperiments,
  settingsOf,
} from '@fewfold/gbrff';

export interface Protocol {
  readonly methods: readonly GbrffVariant[];
  /** Those that are given stay as they are, tuned or not. */
  readonly parameters: Omit<GbrffOptions, 'variant'>;
  readonly splits: number;
  readonly splitSeed: number;
  /** How many training rows a grid search sees. With 0 there is none. */
  readonly tuneRows: number;
  readonly threads: number;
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
  readonly bySplit: readonly Pick<ExperimentResult, 'accuracy' | 'parameters'>[];
}

export async function runProtocol(
  examples: Examples,
  { methods, parameters, splits, splitSeed, tuneRows, threads }: Protocol,
  reporter: Reporter,
): Promise<Partial<Record<GbrffVariant, TabularMethod>>> {
  const checkpoints = checkpointsUpTo(settingsOf(parameters, 1).rounds);
  const shared = { examples, splitSeed, tuneRows, checkpoints };
  const experiments = methods.flatMap((variant) =>
    Array.from({ length: splits }, (_, split) => ({ ...shared, options: { ...parameters, variant }, split })),
  );
  const progress = reporter.progress(tuneRows ? 'Tuning and fitting' : 'Fitting', experiments.length);
  const results = await runExperiments(experiments, threads, progress).finally(() => progress.finish());
  return Object.fromEntries(
    methods.map((name, m) => [name, summarise(results.slice(m * splits, (m + 1) * splits), checkpoints)]),
  );
}

/** 1, 2, 5, 10, 20, 50, … and `rounds` itself. */
function checkpointsUpTo(rounds: number): number[] {
  const series = [1, 10, 100, 1e3, 1e4].flatMap((decade) => [decade, 2 * decade, 5 * decade]);
  return [...series.filter((count) => count < rounds), rounds];
}

function summarise(results: readonly ExperimentResult[], checkpoints: readonly number[]): TabularMethod {
  const mean = (of: (result: ExperimentResult) => number) =>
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
