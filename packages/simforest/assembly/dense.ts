/**
 * out = max(floor, bias + a · b), where b is [inner, cols] and a's value at (i, k) is float number
 * i × rowStep + k × innerStep, so that a can be read transposed. `rows` is a multiple of 4 and `cols` of 8.
 * Every sum runs in the order of k, so a row's result does not depend on its batch.
 */
export function dense(
  a: usize,
  rowStep: i32,
  innerStep: i32,
  b: usize,
  bias: usize,
  floor: f32,
  out: usize,
  rows: i32,
  inner: i32,
  cols: i32,
): void {
  // From here on, steps are in bytes.
  const lineStep = cols * 4;
  rowStep *= 4;
  innerStep *= 4;
  for (let col = 0; col < lineStep; col += 32) {
    for (let row = 0; row < rows; row += 4) {
      // 4 rows by 8 columns are summed in registers.
      let left0 = v128.load(bias + col);
      let right0 = v128.load(bias + col, 16);
      let left1 = left0;
      let right1 = right0;
      let left2 = left0;
      let right2 = right0;
      let left3 = left0;
      let right3 = right0;
      let at = a + row * rowStep;
      let line = b + col;
      for (let k = 0; k < inner; k++) {
        const left = v128.load(line);
        const right = v128.load(line, 16);
        let value = v128.load32_splat(at);
        left0 = mulAdd(value, left, left0);
        right0 = mulAdd(value, right, right0);
        value = v128.load32_splat(at + rowStep);
        left1 = mulAdd(value, left, left1);
        right1 = mulAdd(value, right, right1);
        value = v128.load32_splat(at + 2 * rowStep);
        left2 = mulAdd(value, left, left2);
        right2 = mulAdd(value, right, right2);
        value = v128.load32_splat(at + 3 * rowStep);
        left3 = mulAdd(value, left, left3);
        right3 = mulAdd(value, right, right3);
        at += innerStep;
        line += lineStep;
      }
      const to = out + row * lineStep + col;
      storeRow(to, left0, right0, floor);
      storeRow(to + lineStep, left1, right1, floor);
      storeRow(to + 2 * lineStep, left2, right2, floor);
      storeRow(to + 3 * lineStep, left3, right3, floor);
    }
  }
}

function mulAdd(a: v128, b: v128, c: v128): v128 {
  return f32x4.add(c, f32x4.mul(a, b));
}

function storeRow(out: usize, left: v128, right: v128, floor: f32): void {
  v128.store(out, f32x4.pmax(left, f32x4.splat(floor)));
  v128.store(out, f32x4.pmax(right, f32x4.splat(floor)), 16);
}
