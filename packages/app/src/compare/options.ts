import { names, number, optionsChecker, text } from '../options/check-options.js';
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
  /** Fused together with each baseline. `auto` chooses on `val`. Default: every plug-in that can run the task. */
  readonly with?: Names;
  /** Default: `mean`, and `calibrated` where there is a `val`. */
  readonly fusion?: Names;
  /** A fraction. `gate.passed` says whether the lower end of every ensemble's class interval reaches it. */
  readonly minGain?: number;
}

export const checkOptions = optionsChecker<CompareOptions>('compare', {
  ...COMMON,
  baseline: names,
  with: names,
  fusion: names,
  minGain: number,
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
