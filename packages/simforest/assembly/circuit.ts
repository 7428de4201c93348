// Evaluates trees as Boolean circuits, on 512 rows at once. A "wire" is 64 bytes: one bit for each row.
// src/circuit.ts gives the idea and the layout.
import { quantiseTile } from './quantise';

const BLOCK = 512;
const WIRE = 64;

/** Adds every tree's leaf to `sums`, for `count` rows. `scratch` takes 16 KiB. */
export function runCircuit(
  operands: usize,
  count: i32,
  grid: usize,
  width: i32,
  bins: i32,
  gates: usize,
  outputs: usize,
  outputCount: i32,
  wires: usize,
  sums: usize,
  scratch: usize,
): void {
  const columns = scratch + 1024;
  for (let first = 0; first < count; first += BLOCK) {
    for (let tile = 0; tile < width; tile += 16) {
      quantiseTile(
        operands + first * 8,
        min(BLOCK, count - first),
        tile,
        grid,
        bins,
        columns,
        BLOCK,
        scratch,
      );
      for (let col = 0; col < 16; col++) {
        compareWithCuts(columns + col * BLOCK, bins, wires + (tile + col) * (bins + 1) * WIRE, scratch);
      }
    }
    let from = gates;
    for (let output = outputs; output < outputs + outputCount * 12; output += 12) {
      const to = gates + load<i32>(output) * 16;
      runGates(from, to, wires);
      addWeight(wires + load<usize>(output, 4), load<i32>(output, 8), sums + first * 4);
      from = to;
    }
  }
}

/** Sets wire t of a column to (bin ≥ t), by bisection on the bits of the bins. Wire `bins` stays clear. */
function compareWithCuts(column: usize, bins: i32, wires: usize, plane: usize): void {
  for (let at = 0; at < WIRE; at += 16) v128.store(wires + at, i32x4.splat(-1));
  for (let step = bins >> 1; step > 0; step >>= 1) {
    const shift = 7 - ctz(step);
    for (let at = 0; at < WIRE; at += 2) {
      store<u16>(plane + at, i8x16.bitmask(i16x8.shl(v128.load(column + at * 8), shift)));
    }
    for (let below = wires; below < wires + bins * WIRE; below += 2 * step * WIRE) {
      const cut = below + step * WIRE;
      const above = cut + step * WIRE;
      for (let at = 0; at < WIRE; at += 16) {
        const isUpper = v128.and(v128.load(below + at), v128.load(plane + at));
        v128.store(cut + at, v128.or(v128.load(above + at), isUpper));
      }
    }
  }
}

function runGates(from: usize, to: usize, wires: usize): void {
  for (let gate = from; gate < to; gate += 16) {
    const test = wires + load<usize>(gate);
    const left = wires + load<usize>(gate, 4);
    const right = wires + load<usize>(gate, 8);
    const target = load<i32>(gate, 12);
    const invert = i32x4.splat(target >> 31);
    const out = wires + (target & 0x7fffffff);
    const bits0 = inline.always(choose(v128.load(test), v128.load(left), v128.load(right), invert));
    const bits1 = inline.always(
      choose(v128.load(test, 16), v128.load(left, 16), v128.load(right, 16), invert),
    );
    const bits2 = inline.always(
      choose(v128.load(test, 32), v128.load(left, 32), v128.load(right, 32), invert),
    );
    const bits3 = inline.always(
      choose(v128.load(test, 48), v128.load(left, 48), v128.load(right, 48), invert),
    );
    v128.store(out, bits0);
    v128.store(out, bits1, 16);
    v128.store(out, bits2, 32);
    v128.store(out, bits3, 48);
  }
}

/** test ? right ^ invert : left */
function choose(test: v128, left: v128, right: v128, invert: v128): v128 {
  return v128.xor(left, v128.and(test, v128.xor(left, v128.xor(right, invert))));
}

function addWeight(wire: usize, weight: i32, sums: usize): void {
  const weights = i32x4.splat(weight);
  const front = i32x4(1, 2, 4, 8);
  const back = i32x4(16, 32, 64, 128);
  for (let byte = 0; byte < WIRE; byte++) {
    const bits = v128.load8_splat(wire + byte);
    const at = sums + byte * 32;
    v128.store(at, i32x4.add(v128.load(at), v128.and(weights, i32x4.eq(v128.and(bits, front), front))));
    v128.store(at, i32x4.add(v128.load(at, 16), v128.and(weights, i32x4.eq(v128.and(bits, back), back))), 16);
  }
}
