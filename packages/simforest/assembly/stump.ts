import { Table } from './records';

/** Writes the weight of each bin of the columns from `first` to `end` into `sums`, which is [cols][bins] f64. */
export function sumWeights(table: Table, first: i32, end: i32, weights: usize, sums: usize): void {
  const stride = table.stride;
  const rows = table.rows;
  const step = table.bins * 8;
  // Four columns share each pass over the weights. Both matrices are padded, so the last four exist too.
  for (let col = first; col < end; col += 4) {
    const cells = sums + col * step;
    memory.fill(cells, 0, 4 * step);
    for (let row = 0, at = table.columns + col * stride; row < rows; row++, at++) {
      const weight = load<f64>(weights + row * 8);
      add(cells, load<u8>(at), weight);
      add(cells + step, load<u8>(at + stride), weight);
      add(cells + 2 * step, load<u8>(at + 2 * stride), weight);
      add(cells + 3 * step, load<u8>(at + 3 * stride), weight);
    }
  }
}

function add(cells: usize, bin: usize, weight: f64): void {
  store<f64>(cells + bin * 8, load<f64>(cells + bin * 8) + weight);
}
