// Grows one classification tree on binned columns, breadth first. src/trees.ts gives the layout of the nodes.
// A row in play is one word: its index << 8 | times drawn << 1 | label.

const LEAF_ONE: f64 = 255;

/** The state of this call's random stream. */
let state: u32 = 0;

/** A uniform integer in [0, bound), from a Weyl sequence through MurmurHash3's finaliser. */
function draw(bound: i32): i32 {
  state += 0x9e3779b9;
  let bits = (state ^ (state >> 16)) * 0x85ebca6b;
  bits = (bits ^ (bits >> 13)) * 0xc2b2ae35;
  return <i32>((<u64>(bits ^ (bits >> 16)) * <u64>bound) >> 32);
}

/**
 * Writes the tree to `nodes`, and returns their number. With `extra` it takes every row once and one random cut
 * per column; without, a bootstrap sample and each column's best cut.
 * `scratch` takes 16 KiB + 4 × cols + 40 × rows bytes.
 */
export function growTree(
  columns: usize,
  stride: i32,
  labels: usize,
  rows: i32,
  cols: i32,
  bins: i32,
  maxFeatures: i32,
  minLeaf: i32,
  extra: bool,
  seed: u32,
  nodes: usize,
  scratch: usize,
): i32 {
  state = seed;
  const order = scratch + 16384;
  const sample = order + cols * 4;
  const spare = sample + rows * 4;
  const queue = spare + rows * 4; // for each node: where its rows start and end, their draws, and those of class 1
  for (let col = 0; col < cols; col++) store<i32>(order + col * 4, col);
  drawSample(labels, rows, extra, sample, spare, queue);
  let count = 1;
  for (let node = 0; node < count; node++) {
    const entry = queue + node * 16;
    const total = load<i32>(entry, 8);
    const ones = load<i32>(entry, 12);
    const isOpen = ones > 0 && ones < total && total >= 2 * minLeaf;
    const split = isOpen
      ? findSplit(columns, stride, cols, bins, maxFeatures, minLeaf, extra, entry, order, scratch)
      : -1;
    if (split < 0) {
      store<i32>(nodes + node * 8, <i32>nearest((LEAF_ONE * ones) / total));
      store<i32>(nodes + node * 8, 0, 4);
    } else {
      const cut = partition(columns + (split >> 8) * stride, split & 255, entry, queue + count * 16, spare);
      store<i32>(nodes + node * 8, extra ? split : (split & ~255) | cut);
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

/** The split with the least Gini impurity among `wanted` columns that vary, or −1. Tries four at a time. */
function findSplit(
  columns: usize,
  stride: i32,
  cols: i32,
  bins: i32,
  wanted: i32,
  minLeaf: i32,
  extra: bool,
  entry: usize,
  order: usize,
  scratch: usize,
): i32 {
  const summary = scratch;
  const scores = scratch + 64;
  const histogram = scratch + 8192;
  let best = -1;
  let bestScore: f32 = 0;
  for (let tried = 0; wanted > 0 && tried < cols; ) {
    const lanes = min(4, min(wanted, cols - tried));
    const group = order + tried * 4;
    for (let lane = 0; lane < lanes; lane++, tried++) {
      const chosen = order + (tried + draw(cols - tried)) * 4;
      const col = load<i32>(chosen);
      store<i32>(chosen, load<i32>(order + tried * 4));
      store<i32>(order + tried * 4, col);
    }
    countRows(columns, stride, group, lanes, entry, histogram);
    scoreCuts(histogram, bins, entry, minLeaf, scores, summary);
    for (let lane = 0; lane < lanes; lane++) {
      const at = summary + lane * 4;
      const lowest = load<i32>(at, 16);
      const highest = load<i32>(at, 32);
      if (lowest === highest) continue;
      wanted--;
      const lastLeft = extra ? lowest + draw(highest - lowest) : load<i32>(at);
      const score = load<f32>(scores + lastLeft * 16 + lane * 4);
      if (score <= bestScore) continue;
      bestScore = score;
      best = (load<i32>(group + lane * 4) << 8) | (lastLeft + 1);
    }
  }
  return best;
}

/** Fills a [bins][label][lane] histogram. Idle lanes repeat the last column. */
function countRows(
  columns: usize,
  stride: i32,
  group: usize,
  lanes: i32,
  entry: usize,
  histogram: usize,
): void {
  const column0 = columns + load<i32>(group) * stride;
  const column1 = columns + load<i32>(group + min(1, lanes - 1) * 4) * stride;
  const column2 = columns + load<i32>(group + min(2, lanes - 1) * 4) * stride;
  const column3 = columns + load<i32>(group + min(3, lanes - 1) * 4) * stride;
  for (let at = load<usize>(entry), end = load<usize>(entry, 4); at < end; at += 4) {
    const word = load<u32>(at);
    const row = word >> 8;
    const times = (word >> 1) & 127;
    const side = histogram + ((word & 1) << 4);
    const cell0 = side + ((<usize>load<u8>(column0 + row)) << 5);
    const cell1 = side + ((<usize>load<u8>(column1 + row)) << 5);
    const cell2 = side + ((<usize>load<u8>(column2 + row)) << 5);
    const cell3 = side + ((<usize>load<u8>(column3 + row)) << 5);
    store<u32>(cell0, load<u32>(cell0) + times);
    store<u32>(cell1, load<u32>(cell1, 4) + times, 4);
    store<u32>(cell2, load<u32>(cell2, 8) + times, 8);
    store<u32>(cell3, load<u32>(cell3, 12) + times, 12);
  }
}

/**
 * Scores the cut after each bin by Σ ones² / size over both sides, which rises as impurity falls, or by 0 where a
 * side is too small. `summary` gets each lane's best, lowest and highest bin. Clears the histogram.
 */
function scoreCuts(
  histogram: usize,
  bins: i32,
  entry: usize,
  minLeaf: i32,
  scores: usize,
  summary: usize,
): void {
  const total = f32x4.splat(<f32>load<i32>(entry, 8));
  const ones = f32x4.splat(<f32>load<i32>(entry, 12));
  const least = f32x4.splat(<f32>minLeaf);
  const zero = i32x4.splat(0);
  let left = zero;
  let leftOnes = zero;
  let bestScore = zero;
  let best = zero;
  let lowest = zero;
  let highest = zero;
  for (let bin = 0; bin < bins; bin++) {
    const cell = histogram + bin * 32;
    const found = v128.load(cell, 16);
    left = f32x4.add(left, f32x4.convert_i32x4_s(i32x4.add(v128.load(cell), found)));
    leftOnes = f32x4.add(leftOnes, f32x4.convert_i32x4_s(found));
    v128.store(cell, zero);
    v128.store(cell, zero, 16);
    const right = f32x4.sub(total, left);
    const rightOnes = f32x4.sub(ones, leftOnes);
    const numerator = f32x4.add(
      f32x4.mul(f32x4.mul(leftOnes, leftOnes), right),
      f32x4.mul(f32x4.mul(rightOnes, rightOnes), left),
    );
    const isAllowed = f32x4.ge(f32x4.pmin(left, right), least);
    const score = v128.and(isAllowed, f32x4.div(numerator, f32x4.mul(left, right)));
    v128.store(scores + bin * 16, score);
    best = i32x4.max_s(best, v128.and(i32x4.splat(bin), f32x4.gt(score, bestScore)));
    bestScore = f32x4.pmax(bestScore, score);
    lowest = i32x4.sub(lowest, f32x4.eq(left, zero));
    highest = i32x4.sub(highest, f32x4.gt(right, zero));
  }
  v128.store(summary, best);
  v128.store(summary, lowest, 16);
  v128.store(summary, highest, 32);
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
  v128.store(
    children,
    i32x4(<i32>middle, <i32>end, load<i32>(entry, 8) - total, load<i32>(entry, 12) - ones),
    16,
  );
  return cut + ((gap + draw(2)) >> 1);
}
