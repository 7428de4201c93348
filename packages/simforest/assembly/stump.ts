/**
 * For each of `count` columns, the cut that best parts positive weights from negative ones. `results` gets two
 * f64 for each: the cut, and the weight from the cut up minus the weight below it. `histogram` takes 8 KiB.
 */
export function findStumps(
  columns: usize,
  stride: i32,
  count: i32,
  weights: usize,
  rows: i32,
  bins: i32,
  results: usize,
  histogram: usize,
): void {
  // Four columns share each pass over the weights. The matrix is padded, so the last four can be read too.
  for (let first = 0; first < count; first += 4) {
    memory.fill(histogram, 0, bins * 32);
    for (let row = 0, at = columns + first * stride; row < rows; row++, at++) {
      const weight = load<f64>(weights + row * 8);
      const cell0 = histogram + <usize>load<u8>(at) * 32;
      const cell1 = histogram + <usize>load<u8>(at + stride) * 32;
      const cell2 = histogram + <usize>load<u8>(at + 2 * stride) * 32;
      const cell3 = histogram + <usize>load<u8>(at + 3 * stride) * 32;
      store<f64>(cell0, load<f64>(cell0) + weight);
      store<f64>(cell1, load<f64>(cell1, 8) + weight, 8);
      store<f64>(cell2, load<f64>(cell2, 16) + weight, 16);
      store<f64>(cell3, load<f64>(cell3, 24) + weight, 24);
    }
    for (let lane = 0; lane < min(4, count - first); lane++) {
      findCut(histogram + lane * 8, bins, results + (first + lane) * 16);
    }
  }
}

/** Cut 0 leaves nothing below it, and stands for the stump that always gives one answer. */
function findCut(cells: usize, bins: i32, result: usize): void {
  let edge: f64 = 0;
  for (let bin = 0; bin < bins; bin++) edge += load<f64>(cells + bin * 32);
  for (let cut = 0; cut < bins; cut++) {
    if (cut === 0 || abs(edge) > abs(load<f64>(result, 8))) {
      store<f64>(result, cut);
      store<f64>(result, edge, 8);
    }
    edge -= 2 * load<f64>(cells + cut * 32);
  }
}
