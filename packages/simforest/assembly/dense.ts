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
  for (let col = 0; col < cols * 4; col += 32) {
    for (let row = 0; row < rows; row += 4) {
      const to = out + row * cols * 4 + col;
      tile(
        a + row * rowStep * 4,
        rowStep * 4,
        innerStep * 4,
        b + col,
        bias + col,
        floor,
        to,
        inner,
        cols * 4,
      );
    }
  }
}

/** 4 rows by 8 columns, summed in registers. Steps are in bytes. */
function tile(
  a: usize,
  rowStep: i32,
  innerStep: i32,
  b: usize,
  bias: usize,
  floor: f32,
  out: usize,
  inner: i32,
  lineStep: i32,
): void {
  let left0 = v128.load(bias);
  let right0 = v128.load(bias, 16);
  let left1 = left0;
  let right1 = right0;
  let left2 = left0;
  let right2 = right0;
  let left3 = left0;
  let right3 = right0;
  for (const end = b + inner * lineStep; b < end; a += innerStep, b += lineStep) {
    const left = v128.load(b);
    const right = v128.load(b, 16);
    let value = v128.load32_splat(a);
    left0 = f32x4.add(left0, f32x4.mul(value, left));
    right0 = f32x4.add(right0, f32x4.mul(value, right));
    value = v128.load32_splat(a + rowStep);
    left1 = f32x4.add(left1, f32x4.mul(value, left));
    right1 = f32x4.add(right1, f32x4.mul(value, right));
    value = v128.load32_splat(a + 2 * rowStep);
    left2 = f32x4.add(left2, f32x4.mul(value, left));
    right2 = f32x4.add(right2, f32x4.mul(value, right));
    value = v128.load32_splat(a + 3 * rowStep);
    left3 = f32x4.add(left3, f32x4.mul(value, left));
    right3 = f32x4.add(right3, f32x4.mul(value, right));
  }
  storeRow(out, left0, right0, floor);
  storeRow(out + lineStep, left1, right1, floor);
  storeRow(out + 2 * lineStep, left2, right2, floor);
  storeRow(out + 3 * lineStep, left3, right3, floor);
}

function storeRow(out: usize, left: v128, right: v128, floor: f32): void {
  v128.store(out, f32x4.pmax(left, f32x4.splat(floor)));
  v128.store(out, f32x4.pmax(right, f32x4.splat(floor)), 16);
}
