// The result of `compare`, which is also its JSON. Accuracies and gains are fractions, and intervals are 95%
// half-widths.
import type { TaskShape } from '../contracts.js';

export interface Comparison {
  readonly version: 1;
  /** One per shot. */
  readonly runs: readonly ComparisonRun[];
  readonly seed: number;
  readonly fitSeed: number;
  /** Present when a least gain was asked for. */
  readonly gate?: { readonly minGain: number; readonly passed: boolean };
  readonly warnings: readonly string[];
}

export interface ComparisonRun extends TaskShape {
  readonly episodes: number;
  /** How many test classes the episodes hold. */
  readonly classes: number;
  readonly skipped: readonly { readonly name: string; readonly reason: string }[];
  readonly scorers: Readonly<Record<string, ScorerResult>>;
  /** Each baseline with the plug-ins, under each fusion rule. */
  readonly ensembles: readonly EnsembleResult[];
  /** The same with the plug-ins' controls in their place: what their encoders alone would bring. */
  readonly controlEnsembles: readonly EnsembleResult[];
  /** One plain sentence. */
  readonly verdict: string;
}

export interface Accuracy {
  readonly accuracy: number;
  /** Over episodes. */
  readonly ci95: number;
}

export interface ScorerResult extends Accuracy {
  readonly role: 'baseline' | 'plugin' | 'control' | 'ensemble';
  /** The rule of an ensemble from the configuration. */
  readonly fusion?: string;
}

export interface EnsembleResult extends Accuracy {
  readonly baseline: string;
  readonly with: readonly string[];
  /** Set when `with` was chosen on `val`. */
  readonly auto?: true;
  readonly fusion: string;
  /** What the rule fitted. For `calibrated`, the weight of the baseline and then of each plug-in. */
  readonly parameters: readonly number[];
  /** Over the baseline, on the same episodes. */
  readonly gain: number;
  /** Over episodes: it holds for these test classes. */
  readonly gainCi95: number;
  /** Over classes: it holds for other classes like them. The verdict rests on this one. */
  readonly gainClassCi95: number;
  /** The share of queries that the baseline had wrong and the ensemble has right, and the reverse. */
  readonly corrected: number;
  readonly broken: number;
  /** Between the errors of the baseline and of a plug-in alone; their mean where there are several. */
  readonly errorCorrelation: number;
  /** The baseline against each plug-in alone. */
  readonly breakdown: Readonly<Record<string, Breakdown>>;
}

/** Shares of all queries. */
export interface Breakdown {
  readonly bothRight: number;
  readonly onlyBaseline: number;
  readonly onlyPlugin: number;
  readonly bothWrong: number;
  readonly errorCorrelation: number;
}
