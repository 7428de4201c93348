import type { ImageRef } from '@fewfold/core';
import type { PixelPlan } from '@fewfold/vision';

/** How one scorer did on a user's own classes. Classes are referred to by their place in `classes`. */
export interface Findings {
  /** How the scorer's encoder sees an image. */
  readonly plan?: PixelPlan;
  readonly classes: readonly {
    readonly name: string;
    readonly images: readonly ImageRef[];
    /** Of look-alikes. */
    readonly groups: number;
    readonly recall: number | null;
  }[];
  /** The commonest first. */
  readonly confusions: readonly {
    readonly actual: number;
    readonly predicted: number;
    readonly images: readonly ImageRef[];
  }[];
  readonly curve: readonly { readonly shot: number; readonly accuracy: number }[];
}

export interface Accuracies {
  /** 0 for held-out images. */
  readonly folds: number;
  readonly groups?: number;
  /** How many examples of each class the figures rest on, and how many of the dataset's groups those are. */
  readonly tested: Readonly<Record<string, number>>;
  readonly testedGroups?: number;
  /** Whether the examples are boxes in images. */
  readonly boxes?: boolean;
  /** The findings are about the first. */
  readonly scorers: readonly (readonly [name: string, result: Accuracy])[];
  readonly warnings: readonly string[];
}

interface Accuracy {
  readonly accuracy: number;
  readonly balancedAccuracy: number;
  readonly interval: readonly [number, number];
  readonly chosen?: readonly string[];
  readonly keep?: readonly Readonly<
    Record<'keep' | 'kept', number> & Record<'accuracy' | 'rejected', number | null>
  >[];
}

export interface Suspects {
  readonly labels: readonly { readonly image: ImageRef; readonly label: number; readonly answer: number }[];
  readonly duplicates: readonly {
    readonly images: readonly ImageRef[];
    readonly classes: readonly string[];
  }[];
  readonly outliers: readonly { readonly image: ImageRef }[];
  readonly warnings: readonly string[];
}
