// LaplacianShot (Ziko, Dolz, Granger and Ben Ayed, 2020). A query wants the class of the nearest centre, and also
// that of its nearest fellow queries: Y = softmax(−distances + λ W Y), over and over.
import {
  argmax,
  chunks,
  type Matrix,
  rowsOf,
  similarity,
  softmaxRows,
  type Vector,
} from '@fewfold/core/toolkit';
import { rectified } from './bdcspn.js';
import { count, transductiveType } from './method.js';

const CLOSENESS = { distance: 'squared-euclidean' } as const;

type Settings = Record<'lambda' | 'neighbours' | 'rounds', number>;

export const laplacianShot = transductiveType<Settings>({
  settings: {
    lambda: { type: 'number', minimum: 0, description: 'The say of each neighbour.' },
    neighbours: count('The other queries that each one listens to.'),
    rounds: count('Updates of the soft labels.'),
  },
  grid: { lambda: [0.1, 0.3, 0.5, 0.7, 1, 1.5], neighbours: [4, 9] },
  authors: {
    normalize: 'centred',
    scoreKind: 'probabilities',
    defaults: (shot) => ({ lambda: shot === 1 ? 0.7 : 0.3, neighbours: 2, rounds: 20 }),
    run(batch, settings) {
      const { shifted, centres } = rectified(batch, 10, false);
      return propagate(shifted, centres, settings);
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
  const [own, nearest, way] = [
    similarity(queries, centres, CLOSENESS),
    nearestOthers(queries, neighbours),
    centres.length,
  ];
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

/** A few hundred rows of distances at a time, since a folder may hold thousands of queries. */
function nearestOthers(queries: readonly Vector[], count: number): number[][] {
  const size = 256;
  return chunks(queries, size).flatMap((some, block) =>
    rowsOf(similarity(some, queries, CLOSENESS)).map((closeness, row) => {
      closeness[block * size + row] = Number.NEGATIVE_INFINITY;
      return Array.from({ length: Math.min(count, queries.length - 1) }, () => {
        const best = argmax({ rows: 1, cols: closeness.length, data: closeness }, 0);
        closeness[best] = Number.NEGATIVE_INFINITY;
        return best;
      });
    }),
  );
}
