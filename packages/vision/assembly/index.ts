// One pass of Pillow's resampling. src/preprocess/resize.ts lays out the memory, and filters.ts describes the taps.

const PRECISION = 22;

/** The lanes are a pixel's channels. Those that it does not have hold nothing of use. */
function addPixel(sums: v128, at: usize, weight: v128): v128 {
  return i32x4.add(sums, i32x4.mul(i32x4.extend_low_i16x8_u(v128.load8x8_u(at)), weight));
}

/** Stores all four lanes as bytes, clipped to [0, 255]. */
function storePixel(at: usize, sums: v128): void {
  const levels = i32x4.shr_s(sums, PRECISION);
  const words = i16x8.narrow_i32x4_s(levels, levels);
  v128.store32_lane(at, i8x16.narrow_i16x8_u(words, words), 0);
}

/**
 * Resamples each row and writes it as a column. Four rows share the loading of the weights, so the input needs room
 * for a multiple of four, and each row of the output 16 spare bytes. The taps start at address 0.
 */
export function resampleRows(
  input: usize,
  inputRow: usize,
  rows: usize,
  output: usize,
  outputRow: usize,
  tapBytes: usize,
  tapCount: usize,
  channels: usize,
): void {
  for (let row: usize = 0; row < rows; row += 4) {
    for (let x: usize = 0; x < tapCount; x++) {
      const tap = x * tapBytes;
      const last = tap + 4 * load<u32>(tap, 4);
      let from = input + row * inputRow + channels * load<u32>(tap);
      let a = i32x4.splat(1 << (PRECISION - 1)); // a half, so that the shift rounds
      let b = a;
      let c = a;
      let d = a;
      for (let at = tap; at < last; at += 4, from += channels) {
        const weight = v128.load32_splat(at, 8);
        a = addPixel(a, from, weight);
        b = addPixel(b, from + inputRow, weight);
        c = addPixel(c, from + 2 * inputRow, weight);
        d = addPixel(d, from + 3 * inputRow, weight);
      }
      const to = output + x * outputRow + row * channels;
      storePixel(to, a);
      storePixel(to + channels, b);
      storePixel(to + 2 * channels, c);
      storePixel(to + 3 * channels, d);
    }
  }
}
