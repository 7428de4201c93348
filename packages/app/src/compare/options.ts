import { flag, names, number, optionsChecker, text } from '../options/check-options.js';
import { COMMON, type CommonOptions, type Names } from '../options/common.js';
import type { EpisodeOptions } from './episode-sets.js';

/** Files to write. None of them changes the result. */
interface OutputOptions {
  /** One self-contained HTML page. */
  readonly report?: string;
  /** What `markdownTable` gives. */
  readonly markdown?: string;
  /** What `latexTable` gives. */
  readonly latex?: string;
  /** A CSV with every scorer's answer to every query. */
  readonly perQuery?: string;
  /** The episodes, for `episodesFile`. */
  readonly saveEpisodes?: string;
}

export interface CompareOptions extends CommonOptions, EpisodeOptions, OutputOptions {
  /** Default: every baseline that can run the task. */
  readonly baseline?: Names;
  /** Fused together with each baseline. `self` is a plug-in from the baseline's own encoder, and `auto` chooses on `val`.
   * Default: every plug-in that can run the task, or `self` where the configuration has none.
   */
  readonly with?: Names;
  /** Default: `mean`, and `calibrated` where there is a `val`. */
  readonly fusion?: Names;
  /** A fraction. `gate.passed` says whether the lower end of every ensemble's class interval reaches it. */
  readonly minGain?: number;
  /** Writes the ensemble that the verdict is about into the configuration, under this name. */
  readonly saveAs?: string;
  /** Lets `saveAs` replace an entry. */
  readonly force?: boolean;
}

export const checkOptions = optionsChecker<CompareOptions>('compare', {
  ...COMMON,
  baseline: names,
  with: names,
  fusion: names,
  minGain: number,
  saveAs: text,
  force: flag,
  way: number,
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
