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
  let sum = 0;
  for (const nodes of trees) {
    let at = 0;
    while (nodes[at + 1] > 0) {
      const goesRight = bins[nodes[at] >> 8] >= (nodes[at] & 255);
      at += 2 * (nodes[at + 1] + Number(goesRight));
    }
    sum += nodes[at];
  }
  return sum;
}

export function probabilityOf({ divisor, link }: Trees, sum: number): number {
  return link === 'identity' ? sum / divisor : 1 / (1 + Math.exp(-sum / divisor));
}
