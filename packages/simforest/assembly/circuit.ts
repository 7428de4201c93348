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
    for (let i = 0; i < circuit.outputCount; i++) {
      const output = circuit.outputs + i * 12;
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
    const bits0 = choose(v128.load(test), v128.load(left), v128.load(right), invert);
    const bits1 = choose(v128.load(test, 16), v128.load(left, 16), v128.load(right, 16), invert);
    const bits2 = choose(v128.load(test, 32), v128.load(left, 32), v128.load(right, 32), invert);
    const bits3 = choose(v128.load(test, 48), v128.load(left, 48), v128.load(right, 48), invert);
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
