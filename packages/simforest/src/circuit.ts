// Walking a tree costs a chain of dependent loads for every row. But a tree with two leaf values is a Boolean
// function of its tests, so with one bit per row, SIMD evaluates all of it for 512 rows at once, without a branch.
// A tree with more leaf values is one such function for each of their bits.

import { roundUp } from './arena.js';
import type { Trees } from './trees.js';

/** The bytes of a wire, which carries one bit for each of 512 rows. Wires are named by their byte offsets. */
const WIRE = 64;
/** Marks a wire as inverted. */
const NOT = 1 << 31;

interface Circuit {
  /** (test, left, right, out) each: out = test ? right : left. `NOT` on `out` inverts `right` first. */
  readonly gates: Int32Array;
  /** (end, wire, weight) each: after the gates before `end`, rows whose bit on `wire` is set gain `weight`. */
  readonly outputs: Int32Array;
  /** What every row's sum starts from. */
  readonly offset: number;
  /** The room for all wires. Each column has bins + 1, where wire t says whether bin ≥ t; the gates' follow. */
  readonly wireBytes: number;
}

/** One Boolean function of a tree: which leaves count, and for how much. */
interface Plane {
  readonly weight: number;
  isSet(leaf: number): boolean;
}

export function compileCircuit({ grid, trees }: Trees): Circuit {
  const tests = (grid.bins + 1) * WIRE;
  const clear = grid.bins * WIRE;
  const firstGateWire = roundUp(grid.lows.length, 16) * tests;
  const parts = trees.map(planesOf);
  // A large forest has more gates than a plain array can hold.
  const gates = new Int32Array(
    trees.reduce((sum, { length }, i) => sum + length * parts[i].planes.length, 0),
  );
  const outputs: number[] = [];
  const free: number[] = [];
  let [used, offset, wireBytes] = [0, 0, firstGateWire];

  const release = (wire: number) => wire >= firstGateWire && free.push(wire);
  /** The wire, perhaps inverted, that carries `test ? right : left`. Most nodes next to leaves need no gate. */
  const choose = (test: number, left: number, right: number): number => {
    if (left === right) return left;
    const [leftWire, rightWire] = [left & ~NOT, right & ~NOT];
    if (leftWire === clear && rightWire === clear) return test | (left & NOT);
    release(leftWire);
    release(rightWire);
    const out = free.pop() ?? wireBytes;
    wireBytes = Math.max(wireBytes, out + WIRE);
    gates[used++] = test;
    gates[used++] = leftWire;
    gates[used++] = rightWire;
    gates[used++] = out | ((left ^ right) & NOT);
    return out | (left & NOT);
  };

  trees.forEach((nodes, tree) => {
    const wires = new Int32Array(nodes.length / 2);
    offset += parts[tree].least;
    for (const { weight, isSet } of parts[tree].planes) {
      // From the deepest level up, so that a gate seldom waits for the one before it.
      for (let node = wires.length - 1; node >= 0; node--) {
        const word = nodes[2 * node];
        const child = node + nodes[2 * node + 1];
        if (child === node) wires[node] = isSet(word) ? clear | NOT : clear;
        else wires[node] = choose((word >> 8) * tests + (word & 255) * WIRE, wires[child], wires[child + 1]);
      }
      const isInverted = wires[0] < 0;
      if (isInverted) offset += weight;
      outputs.push(used / 4, wires[0] & ~NOT, isInverted ? -weight : weight);
      release(wires[0] & ~NOT);
    }
  });
  return { gates: gates.subarray(0, used), outputs: Int32Array.from(outputs), offset, wireBytes };
}

/**
 * Writes each leaf as `least` plus the weights of the planes in which it is set. The greatest value has a plane of
 * its own, so that one mixed leaf among pure ones adds gates only along its path.
 */
function planesOf(nodes: Int32Array): { least: number; planes: Plane[] } {
  // Breadth first, the last node is a leaf.
  const last = nodes[nodes.length - 2];
  let least = last;
  let greatest = last;
  for (let at = 0; at < nodes.length; at += 2) {
    const value = nodes[at + 1] === 0 ? nodes[at] : last;
    least = Math.min(least, value);
    greatest = Math.max(greatest, value);
  }
  let bits = 0;
  for (let at = 0; at < nodes.length; at += 2) {
    if (nodes[at + 1] === 0 && nodes[at] < greatest) bits |= nodes[at] - least;
  }
  const planes: Plane[] = [{ weight: greatest - least, isSet: (leaf) => leaf === greatest }];
  for (let weight = 1; weight <= bits; weight *= 2) {
    if (bits & weight)
      planes.push({ weight, isSet: (leaf) => leaf < greatest && ((leaf - least) & weight) > 0 });
  }
  return { least, planes };
}
