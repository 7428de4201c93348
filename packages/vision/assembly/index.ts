// The two passes of Pillow's resampling. src/preprocess/resize.ts lays out the memory.
// A tap is [start, count, weights…], and its weights are padded with zeros to a multiple of four. They have 23 bits,
// and the fast product of SIMD takes 16. So each pair of them is [low, low, high, high] in int16, and the sums of
// the two halves are joined at the end, which is exact.
// Loads and stores may run up to 32 bytes past the end of a buffer, and loads one row more.

const PRECISION = 22;
const HALF = 1 << (PRECISION - 1);

function addProducts(sums: v128, pairs: v128, weights: v128): v128 {
  return i32x4.add(sums, i32x4.dot_i16x8_s(pairs, weights));
}

/** Four whole levels from the two halves of their sums. `low` started from HALF, so this rounds. */
function levelsOf(low: v128, high: v128): v128 {
  return i32x4.shr_s(i32x4.add(low, i32x4.shl(high, 16)), PRECISION);
}

/** Stores four levels as bytes, clipped to [0, 255]. */
function storeFour(at: usize, levels: v128): void {
  const words = i16x8.narrow_i32x4_s(levels, levels);
  v128.store32_lane(at, i8x16.narrow_i16x8_u(words, words), 0);
}

/** One grey row. The lanes are the low and the high sums of two pairs of inputs. */
function grayRow(input: usize, output: usize, taps: usize, end: usize, tapBytes: usize): void {
  for (let tap = taps; tap < end; tap += tapBytes, output++) {
    const first = input + load<u32>(tap);
    const count = load<u32>(tap, 4);
    let sums = i32x4.splat(0);
    for (let k: u32 = 0; k < count; k += 4) {
      const four = v128.load8x8_u(first + k);
      sums = addProducts(sums, i32x4.shuffle(four, four, 0, 0, 1, 1), v128.load(tap + 4 * k, 8));
    }
    sums = i32x4.add(sums, i32x4.shuffle(sums, sums, 2, 3, 0, 1));
    const level = (HALF + i32x4.extract_lane(sums, 0) + (i32x4.extract_lane(sums, 1) << 16)) >> PRECISION;
    store<u8>(output, min(max(level, 0), 255));
  }
}

/** The first eight bytes of each, in turn. */
function interleaved(a: v128, b: v128): v128 {
  return i8x16.shuffle(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
}

/** Two neighbouring pixels as [red, red, green, green, blue, blue, any, any]. */
function pairAt(at: usize): v128 {
  return i16x8.extend_low_i8x16_u(interleaved(v128.load(at), v128.load(at, 3)));
}

/** Two RGB rows, which share the loading of the weights. Each store spills over a pixel that is yet to be written. */
function colourRows(
  input: usize,
  inputRow: usize,
  output: usize,
  outputRow: usize,
  taps: usize,
  end: usize,
  tapBytes: usize,
): void {
  const half = i32x4.splat(HALF);
  for (let tap = taps; tap < end; tap += tapBytes, output += 3) {
    let at = input + 3 * load<u32>(tap);
    const last = tap + 4 * load<u32>(tap, 4);
    let lowA = half;
    let lowB = half;
    let highA = i32x4.splat(0);
    let highB = highA;
    for (let weights = tap; weights < last; weights += 8, at += 6) {
      const low = v128.load32_splat(weights, 8);
      const high = v128.load32_splat(weights, 12);
      const a = pairAt(at);
      const b = pairAt(at + inputRow);
      lowA = addProducts(lowA, a, low);
      highA = addProducts(highA, a, high);
      lowB = addProducts(lowB, b, low);
      highB = addProducts(highB, b, high);
    }
    storeFour(output, levelsOf(lowA, highA));
    storeFour(output + outputRow, levelsOf(lowB, highB));
  }
}

/** [rows, inputRow] to [rows, outputRow], in bytes. Both need room for an even count of rows, and `outputRow` a spare byte. */
export function horizontal(
  input: usize,
  output: usize,
  taps: usize,
  tapBytes: usize,
  width: u32,
  rows: u32,
  inputRow: usize,
  outputRow: usize,
  channels: u32,
): void {
  const end = taps + usize(width) * tapBytes;
  for (let row: usize = 0; row < rows; row += channels === 1 ? 1 : 2) {
    const from = input + row * inputRow;
    const to = output + row * outputRow;
    if (channels === 1) grayRow(from, to, taps, end, tapBytes);
    else colourRows(from, inputRow, to, outputRow, taps, end, tapBytes);
  }
}

/** [any, inputRow] to [rows, outputRow], eight bytes at a time. The input's first row is number `top`. */
export function vertical(
  input: usize,
  output: usize,
  taps: usize,
  tapBytes: usize,
  top: u32,
  rows: u32,
  inputRow: usize,
  outputRow: usize,
): void {
  const half = i32x4.splat(HALF);
  for (let row: u32 = 0; row < rows; row++, taps += tapBytes, output += outputRow) {
    const first = input + usize(load<u32>(taps) - top) * inputRow;
    const last = taps + 4 * load<u32>(taps, 4);
    for (let x: usize = 0; x < outputRow; x += 8) {
      let lowA = half;
      let lowB = half;
      let highA = i32x4.splat(0);
      let highB = highA;
      for (let weights = taps, at = first + x; weights < last; weights += 8, at += 2 * inputRow) {
        const low = v128.load32_splat(weights, 8);
        const high = v128.load32_splat(weights, 12);
        const pairs = interleaved(v128.load(at), v128.load(at + inputRow));
        const a = i16x8.extend_low_i8x16_u(pairs);
        const b = i16x8.extend_high_i8x16_u(pairs);
        lowA = addProducts(lowA, a, low);
        highA = addProducts(highA, a, high);
        lowB = addProducts(lowB, b, low);
        highB = addProducts(highB, b, high);
      }
      const words = i16x8.narrow_i32x4_s(levelsOf(lowA, highA), levelsOf(lowB, highB));
      v128.store64_lane(output + x, i8x16.narrow_i16x8_u(words, words), 0);
    }
  }
}
