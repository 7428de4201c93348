// The SimForest paper's mutual attention map shows where a pair's similarity comes from, on both images. It uses
// Grad-CAM; ONNX has no gradients and a forest has none at all, so this is occlusion (Zeiler and Fergus, 2014):
// hide a window, and see how far the score falls.
import { chunks } from '@fewfold/core';
import type { Raster } from '@fewfold/datasets';
import { gridOf, scoreMasked, type VariantScorer } from './masking.js';

/** Cells a side. It divides the usual sizes: 28, 84 and 224. */
const GRID = 14;

export interface AttentionMap {
  /** [row][column] of an even grid: how far the score falls when that cell and its eight neighbours are hidden. */
  readonly weights: readonly (readonly number[])[];
}

export async function attention(image: Raster, variantScorer: VariantScorer): Promise<AttentionMap> {
  const [rows, cols] = [Math.min(GRID, image.height), Math.min(GRID, image.width)];
  const cells = Array.from({ length: rows * cols }, (_, cell) => [Math.floor(cell / cols), cell % cols]);
  const masks = cells.map(([y, x]) =>
    cells.map(([v, u]) => Number(Math.abs(v - y) > 1 || Math.abs(u - x) > 1)),
  );
  const regions = gridOf(image, rows, cols);
  const [whole, ...hidden] = await scoreMasked(image, regions, [cells.map(() => 1), ...masks], variantScorer);
  const falls = hidden.map((score) => whole - score);
  return { weights: chunks(falls, cols) };
}
