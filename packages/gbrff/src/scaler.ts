import type { Matrix } from '@fewfold/core/toolkit';

/** Standardises a row: (x − mean) · scale. */
export interface Scaler {
  readonly mean: Float32Array;
  readonly scale: Float32Array;
}

/** Zero mean and unit population variance. A constant column says nothing about the classes, and is ignored. */
export function fitScaler({ rows, cols, data }: Matrix): Scaler {
  const sums = new Float64Array(cols);
  const squares = new Float64Array(cols);
  for (let start = 0; start < data.length; start += cols) {
    for (let col = 0; col < cols; col++) {
      // Measuring from the first row keeps a large offset from swamping the variance.
      const value = data[start + col] - data[col];
      sums[col] += value;
      squares[col] += value * value;
    }
  }
  const mean = new Float32Array(cols);
  const scale = new Float32Array(cols);
  for (let col = 0; col < cols; col++) {
    const offset = sums[col] / rows;
    const deviation = Math.sqrt(squares[col] / rows - offset * offset);
    mean[col] = data[col] + offset;
    scale[col] = deviation > 1e-37 ? 1 / deviation : 0;
  }
  return { mean, scale };
}
