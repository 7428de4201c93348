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
  const end = queries + rows * stride;
  let query = queries;
  for (; query + 4 * stride <= end; query += 4 * stride, out += 12 * cols) {
    for (let key = keys; key < keys + cols * stride; key += stride, out += 4) {
      fourDots(query, key, stride, out, 4 * cols);
    }
  }
  for (; query < end; query += stride) {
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

/** `dot` of four rows with one key, which is loaded once. It sums in the same order, so it rounds alike. */
function fourDots(a: usize, key: usize, stride: usize, out: usize, outStride: usize): void {
  const b = a + stride;
  const c = b + stride;
  const d = c + stride;
  let evenA = f32x4.splat(0);
  let oddA = f32x4.splat(0);
  let evenB = f32x4.splat(0);
  let oddB = f32x4.splat(0);
  let evenC = f32x4.splat(0);
  let oddC = f32x4.splat(0);
  let evenD = f32x4.splat(0);
  let oddD = f32x4.splat(0);
  for (let i: usize = 0; i < stride; i += 32) {
    const low = v128.load(key + i);
    const high = v128.load(key + i, 16);
    evenA = f32x4.add(evenA, f32x4.mul(v128.load(a + i), low));
    oddA = f32x4.add(oddA, f32x4.mul(v128.load(a + i, 16), high));
    evenB = f32x4.add(evenB, f32x4.mul(v128.load(b + i), low));
    oddB = f32x4.add(oddB, f32x4.mul(v128.load(b + i, 16), high));
    evenC = f32x4.add(evenC, f32x4.mul(v128.load(c + i), low));
    oddC = f32x4.add(oddC, f32x4.mul(v128.load(c + i, 16), high));
    evenD = f32x4.add(evenD, f32x4.mul(v128.load(d + i), low));
    oddD = f32x4.add(oddD, f32x4.mul(v128.load(d + i, 16), high));
  }
  store<f32>(out, total(f32x4.add(evenA, oddA)));
  store<f32>(out + outStride, total(f32x4.add(evenB, oddB)));
  store<f32>(out + 2 * outStride, total(f32x4.add(evenC, oddC)));
  store<f32>(out + 3 * outStride, total(f32x4.add(evenD, oddD)));
}

function total(lanes: v128): f32 {
  const front = f32x4.extract_lane(lanes, 0) + f32x4.extract_lane(lanes, 1);
  return front + f32x4.extract_lane(lanes, 2) + f32x4.extract_lane(lanes, 3);
}
