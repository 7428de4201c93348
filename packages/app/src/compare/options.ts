import { InputError } from '@fewfold/core';
import { flag, names, number, optionsChecker, text } from '../options/check-options.js';
import { COMMON, type CommonOptions, type Names, wholeNumber } from '../options/common.js';

export interface EpisodeOptions {
  /** Datasets to test on, by name, in place of the test split. Everything is still fitted on the configuration's data. */
  readonly target?: Readonly<Record<string, string>>;
  /** Tasks of unequal way and shot, pooled into one run, in place of `way`, `shot` and `query`. */
  readonly protocol?: 'meta-dataset';
  /** Classes per episode, or `all` for every test class. Default 5. */
  readonly way?: number | 'all';
  /** One run per shot. Default 1. */
  readonly shot?: number | readonly number[];
  /** Queries per class. Default 15. */
  readonly query?: number;
  /** Default 1000. */
  readonly episodes?: number;
  /** Unbalanced queries: way × query of them, in shares drawn from Dirichlet(this). Validation episodes get them too. */
  readonly dirichlet?: number;
  /** Frozen episodes to use in place of drawn ones. They give a run for each way and shot, and a pooled one. */
  readonly episodesFile?: string;
}

/** Files to write. None of them changes the result. */
interface OutputOptions {
  /** One self-contained HTML page. */
  readonly report?: string;
  /** What `markdownTable` gives. */
  readonly markdown?: string;
  /** What `latexTable` gives. */
  readonly latex?: string;
  /** For `\ref`. Default `tab:fewfold`. */
  readonly latexLabel?: string;
  /** A CSV with every scorer's answer to every query. */
  readonly perQuery?: string;
  /** The episodes, for `episodesFile`. */
  readonly saveEpisodes?: string;
}

export interface CompareOptions extends CommonOptions, EpisodeOptions, OutputOptions {
  /** Stored embeddings, as a file or a folder, in place of images and a graph. Their encoder is called `features`,
   * the default baseline is `protonet:features`, and a configuration is read only where `config` names one.
   */
  readonly features?: string;
  /** Default: every baseline that can run the task. */
  readonly baseline?: Names;
  /** Fused together with each baseline. `self` is a plug-in from the baseline's own encoder, and `auto` chooses on `val`.
   * Default: every plug-in that can run the task, or `self` where the configuration has none.
   */
  readonly with?: Names;
  /** Default: `mean`, and `calibrated` where there is a `val`. */
  readonly fusion?: Names;
  /** A fraction. `gate.passed` says whether every ensemble's interval starts at or above it. */
  readonly minGain?: number;
  /** Lets `self` refine its scores over the batch of queries, and `auto` choose transductive members. */
  readonly transductive?: boolean;
  /** How many episodes of `val` weights and choices are fitted on. Default: enough for 40,000 queries, from 100 to 1,000. */
  readonly validationEpisodes?: number;
  /** Only the command has tables to print. The result always holds every figure. */
  readonly details?: boolean;
  /** Also fuses each baseline with each plug-in alone. */
  readonly each?: boolean;
  /** Values to try for scorers' options, by `SCORER.OPTION`. Every combination is measured, on the same episodes. */
  readonly sweep?: Readonly<Record<string, readonly unknown[]>>;
  /** Several fit seeds, for a mean and a spread on the same episodes. */
  readonly fitSeeds?: readonly number[];
  /** What tables call scorers, by their names. */
  readonly displayNames?: Readonly<Record<string, string>>;
  /** Writes the ensemble that the verdict is about into the configuration, under this name. */
  readonly saveAs?: string;
  /** Lets `saveAs` replace an entry. */
  readonly force?: boolean;
}

export const checkOptions = optionsChecker<CompareOptions>('compare', {
  ...COMMON,
  features: text,
  baseline: names,
  with: names,
  fusion: names,
  minGain: number,
  dirichlet: number,
  transductive: flag,
  each: flag,
  details: flag,
  validationEpisodes: number,
  sweep: { type: 'object', additionalProperties: { type: 'array' } },
  fitSeeds: { type: 'array', items: number },
  displayNames: { type: 'object', additionalProperties: text },
  latexLabel: text,
  saveAs: text,
  force: flag,
  target: { type: 'object', additionalProperties: text },
  protocol: text,
  way: { if: { const: 'all' }, else: number },
  shot: { type: ['number', 'array'], items: number },
  query: number,
  episodes: number,
  episodesFile: text,
  report: text,
  markdown: text,
  latex: text,
  perQuery: text,
  saveEpisodes: text,
});

/** With the reporter that collects warnings. */
export type CheckedOptions = ReturnType<typeof checkOptions>;

export function checkRanges({ minGain = 0, validationEpisodes = 1 }: CompareOptions): void {
  if (!(Math.abs(minGain) < 1))
    throw new InputError(`--min-gain is a fraction, so 0.02 means two points. ${minGain} is out of range.`);
  wholeNumber('validation-episodes', validationEpisodes, 1);
}
