import type { EncoderChanges } from '@fewfold/core/toolkit';
import type { Domain } from './domain.js';
import type { Branch } from './ingredients.js';
import type { Refinement } from './refine.js';

export const USES = ['views', 'layers', 'whitening', 'profiles'] as const;

export interface SelfOptions {
  readonly encoder: string;
  readonly use: readonly (typeof USES)[number][];
  readonly combine?: string;
  readonly transductive?: boolean;
}

/** One request to the encoder, and the ingredients that are made of its embeddings. */
export interface Reading {
  readonly changes: EncoderChanges;
  readonly tree: readonly Branch[];
}

/** Version 1 has no read-outs, and is otherwise the same. */
export const FORMAT = { name: 'self model', version: 2 };

/**
 * All that is learnt. Bundles hold it as it is, so a change of its meaning needs a new version of the format. Its own
 * reading has the ingredients that were learnt from a dataset, and is empty where there was none.
 */
export interface SelfState extends Reading {
  /** Of the image as it is, since a mirror image that suits the dataset would spoil the layout of other images. */
  readonly readouts?: Reading;
  /** One for each ingredient, the read-outs last, and its share of their joint effect. */
  readonly weights: readonly number[];
  readonly shares: readonly number[];
  readonly hadTrain: boolean;
  /** Set where a support set weighs the read-outs for itself: all do, or else as far as they are outside the domain. */
  readonly adaptive?: { readonly sharpness: number; readonly domain?: Domain };
  /** Set where the weights are a support set's own. */
  readonly support?: { readonly hadFolds: boolean; readonly trustInMiddle: number };
  /** What takes the place of the weighted sum, if anything. */
  readonly learner?: { readonly name: string; readonly bytes: Uint8Array; readonly scale: number };
  readonly refinement?: Refinement;
}
