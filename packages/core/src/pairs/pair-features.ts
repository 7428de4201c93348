import type { GraphValue, GraphWriter } from '../graph-writer.js';
import { concatenate, joinRows, type Matrix, stack, type Vector } from '../numeric/matrix.js';
import { type Cross, crossPairs, differences } from './pair-list.js';
import type { PairOptions } from './pair-options.js';
import { type Side, SUMMARY_WIDTH, sidesOf, summarise, summaryInGraph } from './pair-summary.js';

/** Turns embeddings into the rows that a pair classifier sees. */
export interface PairFeatures {
  readonly width: number;
  /** One row for each pair of `crossPairs(crosses)`. */
  rows(crosses: readonly Cross[]): Matrix;
  /** `rows`, for queries that are a value of a graph: [queries, way, width]. */
  toGraph(graph: GraphWriter, queries: GraphValue, means: readonly Vector[]): GraphValue;
}

/** From the length of an embedding, and the means of some train classes. */
type MakeFeatures = (embedding: number, landmarks: readonly Vector[]) => PairFeatures;

export const FEATURES: Record<NonNullable<PairOptions['features']>, MakeFeatures> = {
  differences: (width) => ({
    width,
    rows: (crosses) => differences(crossPairs(crosses)),
    toGraph: ({ node }, queries, means) =>
      node('Abs', [node('Sub', [node('Unsqueeze', [queries, [1]]), stack(means)])]),
  }),

  concatenation: (embedding) => ({
    width: 2 * embedding,
    rows(crosses) {
      const { vectors, left, right } = crossPairs(crosses);
      const halves = Array.from(left, (index, pair) => [vectors[index], vectors[right[pair]]]).flat();
      return { rows: left.length, cols: 2 * embedding, data: concatenate(halves) };
    },
    toGraph({ node }, queries, means) {
      const sides = [node('Unsqueeze', [queries, [1]]), stack(means)];
      const shape = node('Shape', [node('Sub', sides)]);
      const halves = sides.map((side) => node('Expand', [side, shape]));
      return node('Concat', halves, { axis: 2 });
    },
  }),

  summary(_, landmarks) {
    // A benchmark meets each image in many episodes, and encoders lend the same vector each time.
    const known = new WeakMap<Vector, Side>();
    const sides = (vectors: readonly Vector[]): Side[] => {
      const fresh = vectors.filter((vector) => !known.has(vector));
      if (fresh.length > 0) for (const side of sidesOf(fresh, landmarks)) known.set(side.vector, side);
      return vectors.map((vector) => known.get(vector) as Side);
    };
    return {
      width: SUMMARY_WIDTH,
      rows: (crosses) =>
        joinRows(crosses.map(({ queries, means }) => summarise(sides(queries), sides(means)))),
      toGraph: (graph, queries, means) => summaryInGraph(graph, queries, sides(means), landmarks),
    };
  },
};
