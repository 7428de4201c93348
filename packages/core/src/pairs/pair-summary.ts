// A pair in nine numbers. The coordinates of |a − b| mean little on classes that the encoder has not seen, but two
// things carry over. Images of one class resemble the same train classes, and an image that is close to some train
// class is close to many images, so that its cosines deserve a discount ("hubness": Radovanović et al., 2010).
import type { GraphValue, GraphWriter } from '../graph-writer.js';
import { type Matrix, matrix, rowsOf, type Vector } from '../numeric/matrix.js';
import { similarity } from '../numeric/similarity.js';

/** Profile k weighs a train class by exp(2^k × cosine): the first heeds all classes, the last the nearest few. */
const PROFILES = 4;
export const SUMMARY_WIDTH = 5 + PROFILES;

/** One side of a pair, as the train classes see it. */
export interface Side {
  readonly vector: Vector;
  /** The mean of unit embeddings is short when they disagree. */
  readonly length: number;
  /** The mean cosine to the two nearest train classes. */
  readonly hubness: number;
  /** Weights over the train classes, centred and of unit length, so that their dot product is a correlation. */
  readonly profiles: readonly Vector[];
}

/**
 * `landmarks` are the mean embeddings of train classes. `hidden(i)` lists those that vector i may not use: a
 * training pair must not see its own classes, since no pair does at test time.
 */
export function sidesOf(
  vectors: readonly Vector[],
  landmarks: readonly Vector[],
  hidden: (index: number) => readonly number[] = () => [],
): Side[] {
  return rowsOf(similarity(vectors, landmarks, { distance: 'cosine' })).map((all, index) => {
    const skipped = hidden(index);
    const cosines = skipped.length > 0 ? all.filter((_, landmark) => !skipped.includes(landmark)) : all;
    const vector = vectors[index];
    return { vector, length: lengthOf(vector), hubness: hubnessOf(cosines), profiles: profilesOf(cosines) };
  });
}

/** One row for each query and class mean, in row-major order. */
export function summarise(queries: readonly Side[], means: readonly Side[]): Matrix {
  const dots = (pick: (side: Side) => Vector) =>
    similarity(queries.map(pick), means.map(pick), { distance: 'dot' }).data;
  const products = dots(({ vector }) => vector);
  const correlations = Array.from({ length: PROFILES }, (_, k) => dots(({ profiles }) => profiles[k]));
  const result = matrix(products.length, SUMMARY_WIDTH);
  const { data } = result;
  for (let pair = 0, at = 0; pair < products.length; pair++) {
    const query = queries[Math.floor(pair / means.length)];
    const mean = means[pair % means.length];
    data[at++] = products[pair] / Math.max(query.length * mean.length, 1e-12);
    data[at++] = query.length ** 2 + mean.length ** 2 - 2 * products[pair];
    // Rounded, or the rounding errors of unit vectors would pass for a feature.
    data[at++] = Math.round(mean.length * 1024) / 1024;
    data[at++] = query.hubness;
    data[at++] = mean.hubness;
    for (const correlation of correlations) data[at++] = correlation[pair];
  }
  return result;
}

/** `sidesOf` and `summarise`, for queries that are a value of a graph: [queries, way, features]. */
export function summaryInGraph(
  { node, similarity, unit }: GraphWriter,
  queries: GraphValue,
  means: readonly Side[],
  landmarks: readonly Vector[],
): GraphValue {
  const ofMeans = (pick: (side: Side) => number) => Float32Array.from(means, pick);
  const dots = (rows: GraphValue, pick: (side: Side) => Vector) =>
    similarity(rows, means.map(pick), { distance: 'dot' });
  const cosines = similarity(queries, landmarks, { distance: 'cosine' });
  const [nearest] = node('TopK', [node('Pad', [cosines, [0, 0, 0, 1], -1]), [2]], {}, 2);
  const length = node('ReduceL2', [queries, [1]]);
  const products = dots(queries, ({ vector }) => vector);
  const correlations = Array.from({ length: PROFILES }, (_, k) => {
    const weights = node('Exp', [node('Mul', [cosines, 2 ** k])]);
    const profile = unit(node('Sub', [weights, node('ReduceMean', [weights, [1]])]));
    return dots(profile, ({ profiles }) => profiles[k]);
  });
  const columns = [
    node('Div', [products, node('Max', [node('Mul', [length, ofMeans((mean) => mean.length)]), 1e-12])]),
    node('Sum', [
      node('Mul', [length, length]),
      ofMeans((mean) => mean.length ** 2),
      node('Mul', [products, -2]),
    ]),
    ofMeans((mean) => Math.round(mean.length * 1024) / 1024),
    node('ReduceMean', [nearest, [1]]),
    ofMeans((mean) => mean.hubness),
    ...correlations,
  ];
  const planes = columns.map((each) =>
    node('Unsqueeze', [node('Expand', [each, node('Shape', [products])]), [2]]),
  );
  return node('Concat', planes, { axis: 2 });
}

function hubnessOf(cosines: Vector): number {
  let [first, second] = [-1, -1];
  for (const cosine of cosines) {
    second = Math.max(second, Math.min(first, cosine));
    first = Math.max(first, cosine);
  }
  return (first + second) / 2;
}

function profilesOf(cosines: Vector): Vector[] {
  const { length } = cosines;
  const weights = new Float32Array(PROFILES * length);
  for (let i = 0; i < length; i++) weights[i] = Math.exp(cosines[i]);
  for (let i = length; i < weights.length; i++) weights[i] = weights[i - length] * weights[i - length];
  return rowsOf({ rows: PROFILES, cols: length, data: weights }).map(standardise);
}

/** Centres the values and scales them to unit length, in place. */
function standardise(values: Float32Array): Float32Array {
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += values[i];
  for (let i = 0; i < values.length; i++) values[i] -= sum / values.length;
  const scale = 1 / Math.max(lengthOf(values), 1e-12);
  for (let i = 0; i < values.length; i++) values[i] *= scale;
  return values;
}

function lengthOf(vector: Vector): number {
  let squares = 0;
  for (let i = 0; i < vector.length; i++) squares += vector[i] * vector[i];
  return Math.sqrt(squares);
}
