// Rows of float32, each `stride` bytes long and padded with zeros to a multiple of 32 bytes.

/** Subtracts the row at `centre` from each row, in place. */
export function subtract(rows: usize, count: usize, stride: usize, centre: usize): void {
  for (let row = rows; row < rows + count * stride; row += stride) {
    for (let i: usize = 0; i < stride; i += 16) {
      v128.store(row + i, f32x4.sub(v128.load(row + i), v128.load(centre + i)));
    }
  }
}

/** Writes each row at unit length to `out`, which may be `rows`. */
export function normalize(rows: usize, count: usize, stride: usize, out: usize): void {
  for (let row = rows; row < rows + count * stride; row += stride, out += stride) {
    const scale = f32x4.splat(1 / Mathf.max(Mathf.sqrt(one<Dot>(row, row, stride)), 1e-12));
    for (let i: usize = 0; i < stride; i += 16) v128.store(out + i, f32x4.mul(v128.load(row + i), scale));
  }
}

/** The mean of the rows at `count` addresses, summed in their order. */
export function average(addresses: usize, count: usize, stride: usize, out: usize): void {
  const divisor = f32x4.splat(count as f32);
  for (let i: usize = 0; i < stride; i += 16) {
    let sum = v128.load(load<usize>(addresses) + i);
    for (let k: usize = 1; k < count; k++)
      sum = f32x4.add(sum, v128.load(load<usize>(addresses + 4 * k) + i));
    v128.store(out + i, f32x4.div(sum, divisor));
  }
}

/** As many bytes of keys as stay in a core's own cache while the queries pass by. */
const TILE_BYTES: usize = 128 * 1024;

/**
 * out[query, key] = query · key, or else −‖query − key‖², summed directly: the expanded form cancels badly in
 * float32. `queries` lists the addresses of `rows` rows, which may lie anywhere. The keys follow one another.
 */
export function compare(
  queries: usize,
  rows: usize,
  keys: usize,
  cols: usize,
  stride: usize,
  isDistance: bool,
  out: usize,
): void {
  const tile = max<usize>(1, TILE_BYTES / stride);
  for (let first: usize = 0; first < cols; first += tile) {
    const last = min(cols, first + tile);
    const bytes = isDistance ? stride : lengthInUse(keys + first * stride, last - first, stride);
    let row: usize = 0;
    for (; row + 4 <= rows; row += 4) {
      for (let col = first; col < last; col++) {
        const at = out + 4 * (row * cols + col);
        if (isDistance) four<Distance>(queries + 4 * row, keys + col * stride, bytes, at, 4 * cols);
        else four<Dot>(queries + 4 * row, keys + col * stride, bytes, at, 4 * cols);
      }
    }
    for (; row < rows; row++) {
      const query = load<usize>(queries + 4 * row);
      for (let col = first; col < last; col++) {
        const key = keys + col * stride;
        const sum = isDistance ? one<Distance>(query, key, bytes) : one<Dot>(query, key, bytes);
        store<f32>(out + 4 * (row * cols + col), sum);
      }
    }
  }
}

// As a type parameter, the choice between these is made by the compiler, and not in the inner loop.
class Dot {}
class Distance {}

/** The bytes after which all these rows are zero. That is half of a triangular matrix, and adds nothing to a product. */
function lengthInUse(rows: usize, count: usize, stride: usize): usize {
  for (let end = stride; end > 0; end -= 32) {
    for (let at = rows + end - 32; at < rows + count * stride; at += stride) {
      if (v128.any_true(v128.or(v128.load(at), v128.load(at, 16)))) return end;
    }
  }
  return 0;
}

function one<Sum>(query: usize, key: usize, bytes: usize): f32 {
  let even = f32x4.splat(0);
  let odd = f32x4.splat(0);
  for (let i: usize = 0; i < bytes; i += 32) {
    even = inline.always(add<Sum>(even, v128.load(query + i), v128.load(key + i)));
    odd = inline.always(add<Sum>(odd, v128.load(query + i, 16), v128.load(key + i, 16)));
  }
  return total<Sum>(even, odd);
}

/** `one` for four queries, with the key loaded once. It sums in the same order, so it rounds alike. */
function four<Sum>(queries: usize, key: usize, bytes: usize, out: usize, outStride: usize): void {
  const a = load<usize>(queries);
  const b = load<usize>(queries, 4);
  const c = load<usize>(queries, 8);
  const d = load<usize>(queries, 12);
  let evenA = f32x4.splat(0);
  let oddA = f32x4.splat(0);
  let evenB = f32x4.splat(0);
  let oddB = f32x4.splat(0);
  let evenC = f32x4.splat(0);
  let oddC = f32x4.splat(0);
  let evenD = f32x4.splat(0);
  let oddD = f32x4.splat(0);
  for (let i: usize = 0; i < bytes; i += 32) {
    const low = v128.load(key + i);
    const high = v128.load(key + i, 16);
    evenA = inline.always(add<Sum>(evenA, v128.load(a + i), low));
    oddA = inline.always(add<Sum>(oddA, v128.load(a + i, 16), high));
    evenB = inline.always(add<Sum>(evenB, v128.load(b + i), low));
    oddB = inline.always(add<Sum>(oddB, v128.load(b + i, 16), high));
    evenC = inline.always(add<Sum>(evenC, v128.load(c + i), low));
    oddC = inline.always(add<Sum>(oddC, v128.load(c + i, 16), high));
    evenD = inline.always(add<Sum>(evenD, v128.load(d + i), low));
    oddD = inline.always(add<Sum>(oddD, v128.load(d + i, 16), high));
  }
  store<f32>(out, total<Sum>(evenA, oddA));
  store<f32>(out + outStride, total<Sum>(evenB, oddB));
  store<f32>(out + 2 * outStride, total<Sum>(evenC, oddC));
  store<f32>(out + 3 * outStride, total<Sum>(evenD, oddD));
}

function add<Sum>(sum: v128, query: v128, key: v128): v128 {
  if (idof<Sum>() === idof<Dot>()) return f32x4.add(sum, f32x4.mul(query, key));
  const difference = f32x4.sub(query, key);
  return f32x4.add(sum, f32x4.mul(difference, difference));
}

function total<Sum>(even: v128, odd: v128): f32 {
  const lanes = f32x4.add(even, odd);
  const front = f32x4.extract_lane(lanes, 0) + f32x4.extract_lane(lanes, 1);
  const sum = front + f32x4.extract_lane(lanes, 2) + f32x4.extract_lane(lanes, 3);
  return idof<Sum>() === idof<Dot>() ? sum : -sum;
}
