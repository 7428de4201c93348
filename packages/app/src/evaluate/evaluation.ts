import type { Skipped } from '../workspace/skipped.js';

export interface Evaluation {
  readonly version: 1;
  /** 0 for held-out images. */
  readonly folds: number;
  /** How many support images each class has. */
  readonly classes: Readonly<Record<string, number>>;
  /** How many groups the support images form, by the dataset or as look-alikes. Each stays in one fold. */
  readonly groups?: number;
  /** How many held-out images each class has. */
  readonly test?: Readonly<Record<string, number>>;
  /** How many images of each class the figures rest on. A class that could not be held out has 0. */
  readonly tested: Readonly<Record<string, number>>;
  /** How many of the dataset's groups those are from, where some share one. */
  readonly testedGroups?: number;
  /** Whether the examples are boxes, and not whole images. */
  readonly boxes?: true;
  /** Held-out images that are near-copies of a support image. */
  readonly nearCopies?: readonly NearCopy[];
  /** How many images of no known class were asked about. */
  readonly strangers?: number;
  readonly scorers: Readonly<Record<string, ScorerEvaluation>>;
  readonly skipped: readonly Skipped[];
  readonly report?: string;
  readonly warnings: readonly string[];
}

export interface NearCopy {
  readonly file: string;
  readonly support: string;
}

export interface ScorerEvaluation {
  readonly accuracy: number;
  /** The mean recall of the classes that were tested. */
  readonly balancedAccuracy: number;
  /** Wilson's 95% interval over images, or over the dataset's groups where it has any, and half its width. */
  readonly interval: readonly [number, number];
  readonly ci95: number;
  /** By class. Null for a class of which no image was held out. */
  readonly recall: Readonly<Record<string, number | null>>;
  /** The commonest first. */
  readonly confusions: readonly Confusion[];
  /** For `auto`: its choice in each fold, or its one choice for held-out images. */
  readonly chosen?: readonly string[];
  /** What the scorer chose in fitting, in plain sentences. With folds, they are those of the first. */
  readonly choices?: readonly string[];
  /** What `--keep` does, at each share that there are enough images for. */
  readonly keep?: readonly ThresholdResult[];
}

export interface Confusion {
  readonly actual: string;
  readonly predicted: string;
  readonly count: number;
  readonly files: readonly string[];
}

export interface ThresholdResult {
  /** The share that was asked for, and the share of known images that were kept. */
  readonly keep: number;
  readonly kept: number;
  /** Among those kept. */
  readonly accuracy: number | null;
  /** The share of strangers that were turned away, where there are any. */
  readonly rejected: number | null;
}
