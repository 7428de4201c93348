import { type Format, InputError, pack, unpack, type Vector } from '@fewfold/core/toolkit';
import { binsOf, type Grid } from './grid.js';

const FORMAT: Format = { name: 'tree ensemble', version: 1 };

/** A sum of trees with whole-number leaves. Whole numbers add up alike in any order, so every route agrees. */
export interface Trees {
  readonly grid: Grid;
  /**
   * Each tree's nodes, breadth first, two words each. A leaf is (value, 0). A split is (column << 8 | cut, the
   * number of nodes from it to its left child). The right child comes next, and takes bins from `cut` up.
   */
  readonly trees: readonly Int32Array[];
  /** The probability is `link(sum / divisor)`. */
  readonly divisor: number;
  readonly link: 'identity' | 'logistic';
}

export function saveTrees(model: Trees): Uint8Array {
  return pack(FORMAT, model);
}

export function readTrees(bytes: Uint8Array): Trees {
  const model = unpack<Trees>(FORMAT, bytes);
  if (!model.trees.every(pointsForward))
    throw new InputError(`this ${FORMAT.name} is damaged. Fit it again.`);
  return model;
}

function pointsForward(nodes: Int32Array): boolean {
  for (let at = 0; at < nodes.length; at += 2) {
    const step = nodes[at + 1];
    if (step < 0 || (step > 0 && at + 2 * step + 4 > nodes.length)) return false;
  }
  return true;
}

/** Walks one row down every tree: the plain version of the circuit, and the quickest for a few rows. */
export function sumLeaves({ grid, trees }: Trees, row: Vector): number {
  const bins = binsOf(row, grid);
  // All trees take one step in turn, so that their cache misses overlap.
  const places = new Int32Array(trees.length);
  for (let steps = 1; steps > 0; ) {
    steps = 0;
    for (let tree = 0; tree < trees.length; tree++) {
      const word = trees[tree][places[tree]];
      const step = trees[tree][places[tree] + 1];
      if (step === 0) continue;
      const goesRight = ((word & 255) - 1 - bins[word >> 8]) >>> 31;
      places[tree] += 2 * (step + goesRight);
      steps++;
    }
  }
  return trees.reduce((sum, nodes, tree) => sum + nodes[places[tree]], 0);
}

export function probabilityOf({ divisor, link }: Trees, sum: number): number {
  return link === 'identity' ? sum / divisor : 1 / (1 + Math.exp(-sum / divisor));
}
