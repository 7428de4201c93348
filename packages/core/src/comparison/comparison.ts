// The result of `compare`, which is also its JSON. Accuracies and gains are fractions, and intervals are 95%
// half-widths.
import type { TaskShape } from '../contracts.js';

export interface Comparison {
  readonly version: 1;
  /** Over all the runs, in a sentence or two. */
  readonly verdict?: string;
  /** One for each target and shot. */
  readonly runs: readonly ComparisonRun[];
  /** All the episodes of a file of mixed shapes, as one more run. */
  readonly pooled?: ComparisonRun;
  /** A flat row for each scorer and ensemble of each run. Results that were stored without it lack it. */
  readonly summary?: readonly SummaryRow[];
  /** With several targets: each row's mean over them, shot by shot. */
  readonly means?: readonly SummaryRow[];
  readonly seed: number;
  readonly fitSeed: number;
  /** The dataset, and the limit on each class's images if there was one. */
  readonly data?: string;
  readonly maxPerClass?: number;
  /** What Markdown and LaTeX tables call scorers, by their names. */
  readonly displayNames?: Readonly<Record<string, string>>;
  /** Present for a sweep or several fit seeds. `runs` are then those of the first settings and seed. */
  readonly sweep?: Sweep;
  /** Present when a least gain was asked for. */
  readonly gate?: { readonly minGain: number; readonly passed: boolean };
  /** The entry of the configuration that the ensemble was saved as. */
  readonly savedAs?: string;
  readonly warnings: readonly string[];
}

export interface ComparisonRun extends TaskShape {
  /** The dataset that was tested on, where it is not the one that everything was fitted on. */
  readonly target?: string;
  /** Set where tasks of several shapes are pooled: the least and the most. `way`, `shot` and `query` are then medians. */
  readonly shapes?: Readonly<Record<'way' | 'shot', readonly [least: number, most: number]>>;
  /** The task that everything was fitted for, where one fit served tasks of many shapes. */
  readonly fittedFor?: TaskShape;
  readonly episodes: number;
  /** How many test classes the episodes hold. */
  readonly classes: number;
  readonly skipped: readonly { readonly name: string; readonly reason: string }[];
  readonly scorers: Readonly<Record<string, ScorerResult>>;
  /** Each baseline with the plug-ins, under each fusion rule. */
  readonly ensembles: readonly EnsembleResult[];
  /** The same with the plug-ins' controls in their place: what their encoders alone would bring. */
  readonly controlEnsembles: readonly EnsembleResult[];
  /** Each pair of baselines. */
  readonly differences?: readonly Difference[];
  /** In plain words. */
  readonly verdict: string;
}

/** The accuracy of `a` less that of `b` on the same episodes, with its intervals over episodes and over classes. */
export interface Difference {
  readonly a: string;
  readonly b: string;
  readonly difference: number;
  readonly ci95: number;
  readonly classCi95: number;
}

/** One scorer or ensemble in one run. What does not apply is null. */
export interface SummaryRow {
  readonly target: string | null;
  /** Null where tasks of several shapes are pooled. */
  readonly way: number | null;
  readonly shot: number | null;
  /** An ensemble's baseline. */
  readonly scorer: string;
  /** An ensemble's plug-ins. Empty for a scorer alone. */
  readonly with: readonly string[];
  readonly fusion: string | null;
  readonly accuracy: number;
  readonly ci95: number;
  readonly gain: number | null;
  readonly gainCi95: number | null;
  readonly gainClassCi95: number | null;
  readonly macroF1: number | null;
}

export interface Sweep {
  readonly fitSeeds: readonly number[];
  readonly rows: readonly SweepRow[];
}

/** One scorer or ensemble, at one shot and under one choice of settings. */
export interface SweepRow extends Pick<ComparisonRun, 'target' | 'way' | 'shot' | 'shapes'> {
  /** By `SCORER.OPTION`. Empty where none of them reaches this row. */
  readonly settings: Readonly<Record<string, unknown>>;
  /** One scorer, or a baseline and its plug-ins. */
  readonly members: readonly string[];
  readonly fusion?: string;
  readonly transductive?: true;
  readonly accuracy: Spread;
  readonly gain?: Spread;
  /** The mean over the fit seeds of its accuracy on unbalanced queries, where that was measured beside. */
  readonly unbalanced?: number;
}

/** Over the fit seeds. `sd` is the sample standard deviation, and 0 for one seed. */
export interface Spread {
  readonly mean: number;
  readonly sd: number;
  readonly values: readonly number[];
}

/** What marks a scorer, or an ensemble with a member, whose answer to a query depends on the other queries. */
export interface Transduction {
  readonly transductive?: true;
  /** Where it was measured on balanced queries: the same model on unbalanced ones. */
  readonly unbalanced?: Accuracy & { readonly dirichlet: number };
}

export interface Accuracy {
  readonly accuracy: number;
  /** Over episodes. */
  readonly ci95: number;
  /** The mean of the classes' F1 scores, over all the queries of the run. */
  readonly macroF1?: number;
}

export interface ScorerResult extends Accuracy, Transduction {
  readonly role: 'baseline' | 'plugin' | 'control' | 'ensemble';
  /** The rule of an ensemble from the configuration. */
  readonly fusion?: string;
  /** Forward passes per image. */
  readonly passes?: number;
  /** What it chose on `val`, in plain sentences. */
  readonly choices?: readonly string[];
}

export interface EnsembleResult extends Accuracy, Transduction, Partial<Leads> {
  readonly baseline: string;
  readonly with: readonly string[];
  /** Set when `with` was chosen on `val`. */
  readonly auto?: true;
  /** Set for one plug-in of a joint ensemble, which the verdict and the gate pass over. */
  readonly part?: true;
  readonly fusion: string;
  /** What the rule fitted. For `calibrated`, the weight of the baseline and then of each plug-in. */
  readonly parameters: readonly number[];
  /** What divided each control's logits, under a rule that fits no scale itself. */
  readonly temperatures?: readonly number[];
  /** Over the baseline, on the same episodes. */
  readonly gain: number;
  /** Over episodes: it holds for these test classes. */
  readonly gainCi95: number;
  /** Over classes: it holds for other classes like them. The verdict rests on this one, except on a target. */
  readonly gainClassCi95: number;
  /** Set on a target. Its classes are all that there are, so the verdict rests on the intervals over episodes. */
  readonly interval?: 'episodes';
  /** The share of queries that the baseline had wrong and the ensemble has right, and the reverse. */
  readonly corrected: number;
  readonly broken: number;
  /** Between the errors of the baseline and of a plug-in alone; their mean where there are several. */
  readonly errorCorrelation: number;
  /** The baseline against each plug-in alone. */
  readonly breakdown: Readonly<Record<string, Breakdown>>;
}

/**
 * How an ensemble stands against simpler things. Each lead is paired, with its intervals over episodes and over
 * classes. Results that were stored before these were measured lack them.
 */
export interface Leads {
  /** Forward passes per image. */
  readonly passes: number;
  /** The most accurate member alone, which may be the baseline. */
  readonly bestMember: string;
  readonly overBestMember: number;
  readonly overBestMemberCi95: number;
  readonly overBestMemberClassCi95: number;
  /** Over the baseline with the plug-ins' controls. Absent where the plug-ins are controls themselves. */
  readonly overControl?: number;
  readonly overControlCi95?: number;
  readonly overControlClassCi95?: number;
  /** Over the baseline with the control on its own encoder. Absent where it has no encoder. */
  readonly overCentring?: number;
  readonly overCentringCi95?: number;
  readonly overCentringClassCi95?: number;
  /** Absent for a control. */
  readonly credit?: Credit;
}

/** Three parts that add up to the gain. */
export interface Credit {
  /** The gain of the control on the baseline's own encoder. Absent where it has no encoder. */
  readonly centring?: number;
  /** What the control on the plug-ins' encoders gains beyond that. */
  readonly encoder: number;
  /** What the plug-ins gain beyond their control. */
  readonly method: number;
}

/** Shares of all queries. */
export interface Breakdown {
  readonly bothRight: number;
  readonly onlyBaseline: number;
  readonly onlyPlugin: number;
  readonly bothWrong: number;
  readonly errorCorrelation: number;
}
