// LIME (Ribeiro, Singh and Guestrin, 2016). Superpixels are hidden at random, and a linear model is fitted to the
// scores, with most regard for the variants nearest to the whole image. Its coefficients are the explanation.
import { chunks, type Random } from '@fewfold/core';
import type { Raster } from '@fewfold/datasets';
import type { Matrix as Values } from 'ml-matrix';
import { scoreMasked, type VariantScorer } from './masking.js';
import { superpixels } from './superpixels.js';

/** The authors' defaults. */
const KERNEL_WIDTH = 0.25;
const RIDGE = 1;

export interface LimeMap {
  /** [row][column]: the superpixel of each pixel. */
  readonly segments: readonly (readonly number[])[];
  /** What each superpixel adds to the score. Above 0 it speaks for "same class". */
  readonly weights: readonly number[];
  /** R²: the share of the score's variation that the weights account for. */
  readonly fit: number;
}

export async function lime(
  image: Raster,
  variantScorer: VariantScorer,
  samples: number,
  random: Random,
): Promise<LimeMap> {
  const regions = superpixels(image);
  const masks = Array.from({ length: samples }, (_, sample) =>
    Array.from({ length: regions.count }, () => (sample === 0 ? 1 : random.int(2))),
  );
  const nearness = masks.map((mask) => {
    const cosineDistance = 1 - Math.sqrt(mask.reduce((sum, kept) => sum + kept, 0) / mask.length);
    return Math.exp(-0.5 * (cosineDistance / KERNEL_WIDTH) ** 2);
  });
  const scores = await scoreMasked(image, regions, masks, variantScorer);
  return { segments: chunks([...regions.labels], image.width), ...(await ridge(masks, scores, nearness)) };
}

/** Weighted ridge regression with an intercept, as scikit-learn's `Ridge`. */
export async function ridge(
  inputs: readonly (readonly number[])[],
  targets: readonly number[],
  importance: readonly number[],
): Promise<Pick<LimeMap, 'weights' | 'fit'>> {
  const { Matrix, solve } = await import('ml-matrix');
  const shares = Matrix.rowVector(importance).div(importance.reduce((sum, each) => sum + each));
  const roots = importance.map(Math.sqrt);
  const centred = (values: Values) => values.subRowVector(shares.mmul(values)).mulColumnVector(roots);
  const x = centred(new Matrix(inputs));
  // Targets are taken from the first, so that equal scores give weights of exactly 0.
  const y = centred(Matrix.columnVector(targets).sub(targets[0]));
  const transposed = x.transpose();
  const weights = solve(transposed.mmul(x).add(Matrix.eye(x.columns, x.columns, RIDGE)), transposed.mmul(y));
  const unexplained = x.mmul(weights).sub(y).norm('frobenius') / (y.norm('frobenius') || 1);
  return { weights: weights.to1DArray(), fit: 1 - unexplained ** 2 };
}
