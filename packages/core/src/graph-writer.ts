import type { Encoder, Graph, Tensor } from './models.js';
import type { Matrix, Vector } from './numeric/matrix.js';
import type { SimilarityOptions } from './numeric/similarity.js';

/** The name of a tensor in the graph that is being written. */
export type GraphValue = string;

/** A value, or a constant. A bigint and an array of numbers are int64, for shapes and axes; the rest are float32. */
export type Operand =
  GraphValue | number | bigint | readonly number[] | BigInt64Array | Vector | Matrix | Tensor;

/** Plain numbers are integers. Write a float as `{ float: 0.5 }`, and a list of floats as a Float32Array. */
export type Attributes = Readonly<
  Record<
    string,
    number | readonly number[] | { readonly float: number } | Float32Array | string | readonly string[]
  >
>;

/** What `toGraph` writes with, when a classifier is exported as one ONNX graph. */
export interface GraphWriter {
  /** [images, width]: what `encoder.embed` would give for the graph's input. */
  embeddings(encoder: Encoder): GraphValue;
  /** An operator of ONNX opset 18, such as `MatMul`, or of `ai.onnx.ml` 3 with that prefix. */
  node(op: string, inputs: readonly Operand[], attributes?: Attributes): GraphValue;
  node(op: string, inputs: readonly Operand[], attributes: Attributes, outputs: number): GraphValue[];
  /** [rows, keys], as the function `similarity`. */
  similarity(rows: GraphValue, keys: readonly Vector[], options: SimilarityOptions): GraphValue;
  /** Each row, as the function `unit`. */
  unit(rows: GraphValue, centre?: Vector): GraphValue;
  /** Copies in a graph from `context.graph`. Inputs and outputs go by position, and are float32. */
  run(graph: Graph, inputs: readonly Operand[]): GraphValue[];
  /** Maps `size` rows at a time to a matrix with as many, for a graph that takes no other number. With no size, all. */
  inBatches(
    rows: GraphValue,
    size: number | null | undefined,
    map: (batch: GraphValue) => GraphValue,
  ): GraphValue;
}
