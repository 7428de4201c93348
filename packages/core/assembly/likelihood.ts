// The sums in fitting weights to logits. All is float64, and `margins` is [queries, way, members].

/** out[pair] = weights · margins[pair] */
export function weigh(margins: usize, pairs: usize, members: usize, weights: usize, out: usize): void {
  const stride = members * 8;
  for (const end = out + 8 * pairs; out < end; out += 8, margins += stride) {
    let sum: f64 = 0;
    for (let m: usize = 0; m < stride; m += 8) sum += load<f64>(weights + m) * load<f64>(margins + m);
    store<f64>(out, sum);
  }
}

/**
 * Under each query's `shares` of the classes, adds the mean of its margins to `gradient`, and their covariance to
 * the lower half of `hessian`, which is [members, members]. `mean` is room for one row.
 */
export function addMoments(
  margins: usize,
  queries: usize,
  way: usize,
  members: usize,
  shares: usize,
  mean: usize,
  gradient: usize,
  hessian: usize,
): void {
  const stride = members * 8;
  for (let query: usize = 0; query < queries; query++, margins += way * stride, shares += 8 * way) {
    for (let m: usize = 0, row = hessian; m < stride; m += 8, row += stride) {
      let sum: f64 = 0;
      for (let col: usize = 0; col < way; col++)
        sum += load<f64>(shares + 8 * col) * load<f64>(margins + col * stride + m);
      store<f64>(mean + m, sum);
      store<f64>(gradient + m, load<f64>(gradient + m) + sum);
      // Two entries at a time. The last may lie just past the diagonal, where nothing is read.
      for (let n: usize = 0; n <= m; n += 16) {
        let entries = v128.load(row + n);
        for (let col: usize = 0, at = margins; col < way; col++, at += stride) {
          const weighted = f64x2.splat(load<f64>(shares + 8 * col) * load<f64>(at + m));
          entries = f64x2.add(entries, f64x2.mul(weighted, v128.load(at + n)));
        }
        v128.store(row + n, f64x2.sub(entries, f64x2.mul(f64x2.splat(sum), v128.load(mean + n))));
      }
    }
  }
}
