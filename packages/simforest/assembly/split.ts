// Chooses a node's split. grow.ts gives the layout of a node's `entry` and of its rows.
import { draw } from './draw';
import { Forest } from './records';

/** The split with the least Gini impurity among `maxFeatures` columns that vary, or −1. Tries four at a time. */
export function findSplit(forest: Forest, entry: usize, order: usize, scratch: usize): i32 {
  const cols = forest.cols;
  const summary = scratch;
  const scores = scratch + 64;
  const histogram = scratch + 8192;
  let best = -1;
  let bestScore: f32 = 0;
  let wanted = forest.maxFeatures;
  for (let tried = 0; wanted > 0 && tried < cols; ) {
    const lanes = min(4, min(wanted, cols - tried));
    const group = order + tried * 4;
    for (let lane = 0; lane < lanes; lane++, tried++) {
      const chosen = order + (tried + draw(cols - tried)) * 4;
      const col = load<i32>(chosen);
      store<i32>(chosen, load<i32>(order + tried * 4));
      store<i32>(order + tried * 4, col);
    }
    countRows(forest, group, lanes, entry, histogram);
    scoreCuts(forest, histogram, entry, scores, summary);
    for (let lane = 0; lane < lanes; lane++) {
      const at = summary + lane * 4;
      const lowest = load<i32>(at, 16);
      const highest = load<i32>(at, 32);
      if (lowest === highest) continue;
      wanted--;
      const lastLeft = forest.extra ? lowest + draw(highest - lowest) : load<i32>(at);
      const score = load<f32>(scores + lastLeft * 16 + lane * 4);
      if (score <= bestScore) continue;
      bestScore = score;
      best = (load<i32>(group + lane * 4) << 8) | (lastLeft + 1);
    }
  }
  return best;
}

/** Fills a [bins][label][lane] histogram. Idle lanes repeat the last column. */
function countRows(forest: Forest, group: usize, lanes: i32, entry: usize, histogram: usize): void {
  const columns = forest.columns;
  const stride = forest.stride;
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
function scoreCuts(forest: Forest, histogram: usize, entry: usize, scores: usize, summary: usize): void {
  const total = f32x4.splat(<f32>load<i32>(entry, 8));
  const ones = f32x4.splat(<f32>load<i32>(entry, 12));
  const least = f32x4.splat(<f32>forest.minLeaf);
  const zero = i32x4.splat(0);
  let left = zero;
  let leftOnes = zero;
  let bestScore = zero;
  let best = zero;
  let lowest = zero;
  let highest = zero;
  for (let bin = 0; bin < forest.bins; bin++) {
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
