// Rows of float32, each `stride` bytes long and padded with zeros to a multiple of 32 bytes.

/** Subtracts the row at `centre` from each row, in place. */
export function subtract(rows: usize, count: usize, stride: usize, centre: usize): void {
  for (let row = rows; row < rows + count * stride; row += stride) {
    for (let i: usize = 0; i < stride; i += 16) {
      v128.store(row + i, f32x4.sub(v128.load(row + i), v128.load(centre + i)));
    }
  }
}

/** Scales each row to unit length, in place. */
export function normalize(rows: usize, count: usize, stride: usize): void {
  for (let row = rows; row < rows + count * stride; row += stride) {
    const scale = f32x4.splat(1 / Mathf.max(Mathf.sqrt(dot(row, row, stride)), 1e-12));
    for (let i: usize = 0; i < stride; i += 16) v128.store(row + i, f32x4.mul(v128.load(row + i), scale));
  }
}

/** out[query, key] = query · key */
export function dots(queries: usize, rows: usize, keys: usize, cols: usize, stride: usize, out: usize): void {
  for (let query = queries; query < queries + rows * stride; query += stride) {
    for (let key = keys; key < keys + cols * stride; key += stride, out += 4) {
      store<f32>(out, dot(query, key, stride));
    }
  }
}

/** out[query, key] = −‖query − key‖², summed directly: the expanded form cancels badly in float32. */
export function closeness(
  queries: usize,
  rows: usize,
  keys: usize,
  cols: usize,
  stride: usize,
  out: usize,
): void {
  for (let query = queries; query < queries + rows * stride; query += stride) {
    for (let key = keys; key < keys + cols * stride; key += stride, out += 4) {
      let even = f32x4.splat(0);
      let odd = f32x4.splat(0);
      for (let i: usize = 0; i < stride; i += 32) {
        const low = f32x4.sub(v128.load(query + i), v128.load(key + i));
        const high = f32x4.sub(v128.load(query + i, 16), v128.load(key + i, 16));
        even = f32x4.add(even, f32x4.mul(low, low));
        odd = f32x4.add(odd, f32x4.mul(high, high));
      }
      store<f32>(out, -total(f32x4.add(even, odd)));
    }
  }
}

function dot(a: usize, b: usize, stride: usize): f32 {
  let even = f32x4.splat(0);
  let odd = f32x4.splat(0);
  for (let i: usize = 0; i < stride; i += 32) {
    even = f32x4.add(even, f32x4.mul(v128.load(a + i), v128.load(b + i)));
    odd = f32x4.add(odd, f32x4.mul(v128.load(a + i, 16), v128.load(b + i, 16)));
  }
  return total(f32x4.add(even, odd));
}

function total(lanes: v128): f32 {
  const front = f32x4.extract_lane(lanes, 0) + f32x4.extract_lane(lanes, 1);
  return front + f32x4.extract_lane(lanes, 2) + f32x4.extract_lane(lanes, 3);
}
