// LaplacianShot (Ziko, Dolz, Granger and Ben Ayed, 2020). A query wants the class of the nearest centre, and also
// that of its nearest fellow queries: Y = softmax(−distances + λ W Y), over and over.
import { type Matrix, similarity, softmaxRows, sumOf, type Vector } from '@fewfold/core/toolkit';
import { count, weight } from '../options.js';
import { rectified } from './bdcspn.js';
import { transductiveType } from './method.js';

const CLOSENESS = { distance: 'squared-euclidean' } as const;

type Settings = Record<'lambda' | 'neighbours' | 'rounds', number>;

export const laplacianShot = transductiveType<Settings>({
  settings: {
    lambda: weight('The say of each neighbour.'),
    neighbours: count('The other queries that each one listens to.'),
    rounds: count('Updates of the soft labels.'),
  },
  grid: { lambda: [0.1, 0.3, 0.5, 0.7, 1, 1.5], neighbours: [4, 9] },
  authors: {
    normalize: 'centred',
    scoreKind: 'probabilities',
    defaults: (shot) => ({ lambda: shot === 1 ? 0.7 : 0.3, neighbours: 2, rounds: 20 }),
    run(batch, settings) {
      const { drift, centres } = rectified(batch, 10, false);
      // To shift the centres one way is to shift the queries the other.
      const shifted = centres.map((centre) => sumOf([centre, drift]));
      return propagate(batch.queries, shifted, settings);
    },
  },
  easyfsl: {
    normalize: 'none',
    scoreKind: 'probabilities',
    defaults: () => ({ lambda: 0.7, neighbours: 2, rounds: 20 }),
    run: (batch, settings) => propagate(batch.queries, rectified(batch, 1, true).centres, settings),
  },
});

function propagate(
  queries: readonly Vector[],
  centres: readonly Vector[],
  { lambda, neighbours, rounds }: Settings,
): Matrix {
  const own = similarity(queries, centres, CLOSENESS);
  const nearest = nearestOthers(queries, neighbours);
  const way = centres.length;
  let labels = softmaxRows(own);
  for (let round = 0; round < rounds; round++) {
    const data = own.data.slice();
    for (let query = 0; query < nearest.length; query++) {
      for (const other of nearest[query]) {
        for (let label = 0; label < way; label++)
          data[query * way + label] += lambda * labels.data[other * way + label];
      }
    }
    labels = softmaxRows({ ...own, data });
  }
  return labels;
}

/** Distances are symmetric, so each few queries meet only those from themselves on. That also bounds the memory. */
function nearestOthers(queries: readonly Vector[], wanted: number): number[][] {
  const count = Math.min(wanted, queries.length - 1);
  const nearest = new Array<number>(queries.length * count).fill(0);
  const closeness = new Float32Array(nearest.length).fill(Number.NEGATIVE_INFINITY);
  const offer = (query: number, other: number, value: number): void => {
    let at = (query + 1) * count - 1;
    if (!(value > closeness[at])) return;
    for (; at > query * count && value > closeness[at - 1]; at--) {
      closeness[at] = closeness[at - 1];
      nearest[at] = nearest[at - 1];
    }
    closeness[at] = value;
    nearest[at] = other;
  };
  const step = Math.min(256, Math.ceil(queries.length / 6));
  for (let first = 0; count > 0 && first < queries.length; first += step) {
    const rest = queries.slice(first);
    const { rows, cols, data } = similarity(rest, rest.slice(0, step), CLOSENESS);
    for (let row = 1; row < rows; row++) {
      for (let col = 0; col < Math.min(row, cols); col++) {
        offer(first + row, first + col, data[row * cols + col]);
        offer(first + col, first + row, data[row * cols + col]);
      }
    }
  }
  return queries.map((_, query) => nearest.slice(query * count, (query + 1) * count));
}
