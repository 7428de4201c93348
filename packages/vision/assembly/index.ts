// The two passes of Pillow's resampling, four sums at a time. src/preprocess/resize.ts lays out the memory.
// A tap is [start, count, weights…] in int32, and its weights are padded with zeros to a multiple of four.
// Loads and stores may run up to 16 bytes past the end of a buffer.

const PRECISION = 22;
const HALF = 1 << (PRECISION - 1);

function loadFour(at: usize): v128 {
  return i32x4.extend_low_i16x8_u(i16x8.extend_low_i8x16_u(v128.load32_zero(at)));
}

function addProduct(sums: v128, values: v128, weights: v128): v128 {
  return i32x4.add(sums, i32x4.mul(values, weights));
}

/** Rounded sums to four bytes, clipped to [0, 255]. */
function storeFour(at: usize, sums: v128): void {
  const whole = i32x4.shr_s(i32x4.add(sums, i32x4.splat(HALF)), PRECISION);
  const words = i16x8.narrow_i32x4_s(whole, whole);
  store<i32>(at, i32x4.extract_lane(i8x16.narrow_i16x8_u(words, words), 0));
}

/** One grey row. The lanes are four neighbouring inputs. */
function grayRow(input: usize, output: usize, taps: usize, end: usize, tapBytes: usize): void {
  for (let tap = taps; tap < end; tap += tapBytes, output++) {
    const first = input + load<u32>(tap);
    const count = load<u32>(tap, 4);
    let sums = i32x4.splat(0);
    for (let k: u32 = 0; k < count; k += 4) {
      sums = addProduct(sums, loadFour(first + k), v128.load(tap + 4 * k, 8));
    }
    sums = i32x4.add(sums, i32x4.shuffle(sums, sums, 2, 3, 0, 1));
    storeFour(output, i32x4.add(sums, i32x4.shuffle(sums, sums, 1, 0, 3, 2)));
  }
}

/** `count` inputs, `step` bytes apart, under a tap's weights. The lanes are four neighbouring bytes. */
function weigh(first: usize, step: usize, tap: usize): v128 {
  const end = tap + 4 * load<u32>(tap, 4);
  let sums = i32x4.splat(0);
  for (let at = first; tap < end; tap += 4, at += step) {
    sums = addProduct(sums, loadFour(at), v128.load32_splat(tap, 8));
  }
  return sums;
}

/** [rows, from, channels] to [rows, to, channels]. Each store spills over pixels that are yet to be written. */
export function horizontal(
  input: usize,
  output: usize,
  taps: usize,
  tapBytes: usize,
  rows: u32,
  from: u32,
  to: u32,
  channels: u32,
): void {
  const end = taps + usize(to) * tapBytes;
  for (let row: u32 = 0; row < rows; row++, input += from * channels, output += to * channels) {
    if (channels === 1) inline.always(grayRow(input, output, taps, end, tapBytes));
    else {
      for (let tap = taps, at = output; tap < end; tap += tapBytes, at += 3) {
        inline.always(storeFour(at, weigh(input + 3 * load<u32>(tap), 3, tap)));
      }
    }
  }
}

/** [any, rowBytes] to [rows, rowBytes]. */
export function vertical(
  input: usize,
  output: usize,
  taps: usize,
  tapBytes: usize,
  rows: u32,
  rowBytes: u32,
): void {
  for (let row: u32 = 0; row < rows; row++, taps += tapBytes, output += rowBytes) {
    const first = input + load<u32>(taps) * rowBytes;
    for (let x: u32 = 0; x < rowBytes; x += 4)
      inline.always(storeFour(output + x, weigh(first + x, rowBytes, taps)));
  }
}
