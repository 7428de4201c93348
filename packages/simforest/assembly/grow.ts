// Grows one classification tree on binned columns, breadth first. src/trees.ts gives the layout of the nodes.
// A row in play is one word: its index << 8 | times drawn << 1 | label.
import { draw, seedDraws } from './draw';
import { Forest } from './records';
import { findSplit } from './split';

const LEAF_ONE: f64 = 255;

/** Writes the tree to `nodes`, and returns their number. `scratch` takes 16 KiB + 4 × cols + 40 × rows bytes. */
export function growTree(forest: Forest, seed: u32, nodes: usize, scratch: usize): i32 {
  seedDraws(seed);
  const order = scratch + 16384;
  const sample = order + forest.cols * 4;
  const spare = sample + forest.rows * 4;
  // For each node: where its rows start and end, their draws, and those of class 1.
  const queue = spare + forest.rows * 4;
  for (let col = 0; col < forest.cols; col++) store<i32>(order + col * 4, col);
  drawSample(forest.labels, forest.rows, forest.extra, sample, spare, queue);
  let count = 1;
  for (let node = 0; node < count; node++) {
    const entry = queue + node * 16;
    const total = load<i32>(entry, 8);
    const ones = load<i32>(entry, 12);
    const isOpen = ones > 0 && ones < total && total >= 2 * forest.minLeaf;
    const split = isOpen ? findSplit(forest, entry, order, scratch) : -1;
    if (split < 0) {
      store<i32>(nodes + node * 8, <i32>nearest((LEAF_ONE * ones) / total));
      store<i32>(nodes + node * 8, 0, 4);
    } else {
      const column = forest.columns + (split >> 8) * forest.stride;
      const cut = partition(column, split & 255, entry, queue + count * 16, spare);
      store<i32>(nodes + node * 8, forest.extra ? split : (split & ~255) | cut);
      store<i32>(nodes + node * 8, count - node, 4);
      count += 2;
    }
  }
  return count;
}

function drawSample(labels: usize, rows: i32, once: bool, sample: usize, draws: usize, root: usize): void {
  memory.fill(draws, <u8>once, rows);
  for (let i = 0; !once && i < rows; i++) {
    const at = draws + draw(rows);
    store<u8>(at, load<u8>(at) + 1);
  }
  let end = sample;
  let ones = 0;
  for (let row = 0; row < rows; row++) {
    const times = <i32>load<u8>(draws + row);
    const label = <i32>load<u8>(labels + row);
    store<i32>(end, (row << 8) | (times << 1) | label);
    end += (<usize>(times > 0)) << 2;
    ones += times * label;
  }
  v128.store(root, i32x4(<i32>sample, <i32>end, rows, ones));
}

/** Moves the rows below `cut` to the front, queues both children, and returns the middle of the gap between them. */
function partition(column: usize, cut: i32, entry: usize, children: usize, spare: usize): i32 {
  const start = load<usize>(entry);
  const end = load<usize>(entry, 4);
  let middle = start;
  let spareEnd = spare;
  let total = 0;
  let ones = 0;
  let gap: u32 = 255;
  for (let at = start; at < end; at += 4) {
    const word = load<u32>(at);
    const excess = <i32>load<u8>(column + (word >> 8)) - cut;
    const isLeft = excess >> 31;
    const times = (word >> 1) & 127 & isLeft;
    store<u32>(middle, word);
    store<u32>(spareEnd, word);
    middle += 4 & isLeft;
    spareEnd += 4 & ~isLeft;
    total += times;
    ones += times * (word & 1);
    gap = min(gap, <u32>excess);
  }
  for (let at = middle; at < end; at += 4) store<u32>(at, load<u32>(spare + at - middle));
  v128.store(children, i32x4(<i32>start, <i32>middle, total, ones));
  const rightTotal = load<i32>(entry, 8) - total;
  const rightOnes = load<i32>(entry, 12) - ones;
  v128.store(children, i32x4(<i32>middle, <i32>end, rightTotal, rightOnes), 16);
  return cut + ((gap + draw(2)) >> 1);
}
