// Evaluates trees as Boolean circuits, on 512 rows at once. A "wire" is 64 bytes: one bit for each row.
// src/circuit.ts gives the idea and the layout.
import { quantiseTile } from './quantise';
import { Circuit } from './records';

const BLOCK = 512;
const WIRE = 64;

/** Adds every tree's leaf to `sums`, for `count` rows. `scratch` takes 16 KiB, and then the wires. */
export function runCircuit(circuit: Circuit, operands: usize, count: i32, sums: usize, scratch: usize): void {
  const bins = circuit.bins;
  const columns = scratch + 1024;
  const wires = scratch + 16384;
  for (let first = 0; first < count; first += BLOCK) {
    const rows = min(BLOCK, count - first);
    for (let tile = 0; tile < circuit.cols; tile += 16) {
      quantiseTile(circuit, tile, operands + first * 8, rows, columns, BLOCK, scratch);
      for (let col = 0; col < 16; col++) {
        compareWithCuts(columns + col * BLOCK, bins, wires + (tile + col) * (bins + 1) * WIRE, scratch);
      }
    }
    let from = circuit.gates;
    for (let i = 0, output = circuit.outputs; i < circuit.outputCount; i++, output += 12) {
      const to = circuit.gates + load<i32>(output) * 16;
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
    choose(0, test, left, right, invert, out);
    choose(16, test, left, right, invert, out);
    choose(32, test, left, right, invert, out);
    choose(48, test, left, right, invert, out);
  }
}

/** out = test ? right ^ invert : left, for the quarter of the wires that starts at byte `at`. */
function choose(at: usize, test: usize, left: usize, right: usize, invert: v128, out: usize): void {
  const ifClear = v128.load(left + at);
  const change = v128.xor(ifClear, v128.xor(v128.load(right + at), invert));
  v128.store(out + at, v128.xor(ifClear, v128.and(v128.load(test + at), change)));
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
