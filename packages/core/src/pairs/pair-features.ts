import type { GraphValue, GraphWriter } from '../graph-writer.js';
import { concatenate, type Matrix, stack, type Vector } from '../numeric/matrix.js';
import { unit } from '../numeric/vectors.js';
import { chunks } from '../system/workers.js';
import { type Cross, crossPairs, differences, type PairList } from './pair-list.js';
import type { PairOptions } from './pair-options.js';
import { type Side, SUMMARY_WIDTH, sidesOf, summarise, summaryInGraph } from './pair-summary.js';

type Kind = NonNullable<PairOptions['features']>;

/** The length of a row, for embeddings of the given length. */
export function widthOf(kind: Kind, embedding: number): number {
  return { differences: embedding, concatenation: 2 * embedding, summary: SUMMARY_WIDTH }[kind];
}

/** What the features need to know of the train classes. */
export interface TrainStatistics {
  /** The mean embedding, where embeddings are normalised. */
  readonly centre?: Vector;
  /** Class means, for `summary` features. */
  readonly landmarks?: readonly Vector[];
}

/** Turns embeddings into the rows that a pair classifier sees. */
export class PairFeatures {
  // A benchmark meets each image in many episodes, and encoders lend the same vector each time.
  readonly #normalized = new WeakMap<Vector, Vector>();
  readonly #sides = new WeakMap<Vector, Side>();

  constructor(
    readonly kind: Kind,
    readonly statistics: TrainStatistics,
  ) {}

  /** The embeddings as they are to be averaged and compared. */
  prepare(embeddings: Vector[]): Vector[] {
    const { centre } = this.statistics;
    if (!centre) return embeddings;
    return recall(this.#normalized, embeddings, (fresh) => fresh.map((vector) => unit(vector, centre)));
  }

  /** One row for each pair of `crossPairs(crosses)`. */
  rows(crosses: readonly Cross[]): Matrix {
    if (this.kind === 'differences') return differences(crossPairs(crosses));
    if (this.kind === 'concatenation') return concatenations(crossPairs(crosses));
    const { landmarks = [] } = this.statistics;
    const sides = (vectors: readonly Vector[]) =>
      recall(this.#sides, vectors, (fresh) => sidesOf(fresh, landmarks));
    return joinSummaries(crosses.map(({ queries, means }) => summarise(sides(queries), sides(means))));
  }

  /** `prepare` and `rows`, for queries that are a value of a graph. */
  toGraph(graph: GraphWriter, embeddings: GraphValue, means: readonly Vector[]): GraphValue {
    const { node } = graph;
    const { centre, landmarks = [] } = this.statistics;
    const queries = centre ? graph.unit(embeddings, centre) : embeddings;
    const [left, right] = [node('Unsqueeze', [queries, [1]]), stack(means)];
    const gaps = node('Sub', [left, right]); // [queries, way, D]
    const sides = () => [left, right].map((side) => node('Expand', [side, node('Shape', [gaps])]));
    const features = {
      differences: () => node('Abs', [gaps]),
      concatenation: () => node('Concat', sides(), { axis: 2 }),
      summary: () => summaryInGraph(graph, queries, sidesOf(means, landmarks), landmarks),
    };
    return node('Flatten', [features[this.kind]()], { axis: 2 });
  }

  /** One row for each query and the mean beside it. `hidden` is that of `sidesOf`. */
  trainingRows({ queries, means }: Cross, hidden: (pair: number) => readonly number[]): Matrix {
    if (this.kind !== 'summary') {
      return this.rows(queries.map((query, pair) => ({ queries: [query], means: [means[pair]] })));
    }
    const { landmarks = [] } = this.statistics;
    return joinSummaries(
      // Each call prepares the landmarks anew, so it takes many pairs.
      chunks([...queries.keys()], 256).flatMap((pairs) => {
        const [left, right] = [queries, means].map((all) =>
          sidesOf(
            pairs.map((pair) => all[pair]),
            landmarks,
            (i) => hidden(pairs[i]),
          ),
        );
        return left.map((side, i) => summarise([side], [right[i]]));
      }),
    );
  }
}

function concatenations({ vectors, left, right }: PairList): Matrix {
  const { cols, data } = stack(
    Array.from(left, (index, pair) => [vectors[index], vectors[right[pair]]]).flat(),
  );
  return { rows: left.length, cols: 2 * cols, data };
}

function joinSummaries(parts: readonly Matrix[]): Matrix {
  const data = concatenate(parts.map((part) => part.data));
  return { rows: data.length / SUMMARY_WIDTH, cols: SUMMARY_WIDTH, data };
}

/** Each key's value, after one call of `compute` for the keys that have none. */
function recall<T>(
  known: WeakMap<Vector, T>,
  keys: readonly Vector[],
  compute: (fresh: Vector[]) => T[],
): T[] {
  const fresh = [...new Set(keys.filter((key) => !known.has(key)))];
  if (fresh.length > 0) for (const [i, value] of compute(fresh).entries()) known.set(fresh[i], value);
  return keys.map((key) => known.get(key) as T);
}
