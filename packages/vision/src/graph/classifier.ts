// The writer that scorers get, and the file that comes of it.
import {
  type GraphValue,
  type GraphWriter,
  groupBy,
  InputError,
  meanOf,
  memo,
  type SimilarityOptions,
  stack,
  unit,
  type Vector,
} from '@fewfold/core';
import { Composer, embedWeights, type ModelProto } from '@fewfold/onnx';
import type { OnnxEncoder } from '../encoder/encoder.js';
import type { OnnxGraph } from '../onnx/model.js';
import { bytesOfModel, graphOf, type ModelFile } from '../onnx/model-file.js';
import { writeEncoders } from './encoders.js';

type Node = GraphWriter['node'];

/** One ONNX file, from raw pixels to the two outputs that `write` gives. */
export async function classifierGraph(
  labels: readonly string[],
  write: (graph: GraphWriter) => Promise<{ probabilities: GraphValue; known: GraphValue }>,
): Promise<Uint8Array> {
  const composer = new Composer();
  const { node, inBatches } = composer;
  const names = new Map<OnnxEncoder, GraphValue>();
  const models = new Map<string, ModelProto>();
  const modelOf = (file: ModelFile) => memo(models, file.fingerprint, () => selfContained(file));

  const { probabilities, known } = await write({
    node,
    inBatches,
    unit: (rows, centre) => unitRows(node, centre ? node('Sub', [rows, centre]) : rows),
    similarity: (rows, keys, options) => similarities(node, rows, keys, options),
    embeddings(encoder) {
      if (!(encoder && 'request' in encoder))
        throw new InputError('"embeddings" takes an encoder from the context.');
      if (encoder.batchStatistics) {
        throw new InputError(
          `it cannot be exported, because encoder "${encoder.name}" uses batch statistics: an image's embedding ` +
            'depends on the others in its batch.',
        );
      }
      return memo(names, encoder as OnnxEncoder, () => composer.name('embeddings'));
    },
    run(graph, operands) {
      const { file, inputs, outputs } = graph as OnnxGraph;
      const feeds = Object.fromEntries(inputs.map(({ name }, i) => [name, operands[i]]));
      const wanted = outputs.map(({ name }) => name);
      return composer.inline(modelOf(file), feeds, wanted);
    },
  });
  composer.define('probabilities', probabilities);
  composer.define('known', known);

  // Last, when it is known who shares a model.
  const runs = groupBy([...names], ([{ file, inspection }]) =>
    JSON.stringify([file.fingerprint, inspection.feed]),
  );
  composer.prepend(() => {
    for (const readers of runs.values()) {
      const [[{ file }]] = readers;
      writeEncoders(composer, 'images', modelOf(file), new Map(readers));
    }
  });
  return composer.finish(
    [{ name: 'images', type: 'uint8', shape: ['N', 'height', 'width', 3] }],
    [
      { name: 'probabilities', shape: ['N', labels.length] },
      { name: 'known', type: 'bool', shape: ['N'] },
    ],
    { labels: JSON.stringify(labels) },
  );
}

function selfContained(file: ModelFile): ModelProto {
  const { graph, weights } = bytesOfModel(file);
  const model = graphOf(file.label, graph);
  embedWeights(model, new Map(weights.map(({ path, data }) => [path, data])));
  return model;
}

function unitRows(node: Node, rows: GraphValue): GraphValue {
  return node('Div', [rows, node('Max', [node('ReduceL2', [rows, [1]]), 1e-12])]);
}

function similarities(
  node: Node,
  rows: GraphValue,
  keys: readonly Vector[],
  { distance, temperature = 1, centre }: SimilarityOptions,
): GraphValue {
  const queries = centre ? node('Sub', [rows, centre]) : rows;
  const dots = (left: GraphValue, right: readonly Vector[]) =>
    node('Gemm', [left, stack(right)], { transB: 1 });
  const squared = (): GraphValue => {
    // Measured from amid the keys, ‖q‖² + ‖k‖² − 2 q·k cancels little.
    const middle = meanOf(keys);
    const near = node('Sub', [queries, middle]);
    const others = keys.map((key) => key.map((x, i) => x - middle[i]));
    const lengths = Float32Array.from(others, (key) => key.reduce((sum, x) => sum + x * x, 0));
    const products = node('Mul', [dots(near, others), -2]);
    return node('Relu', [node('Sum', [node('ReduceSumSquare', [near, [1]]), lengths, products])]);
  };
  const units = () => keys.map((key) => unit(key));
  const measures = {
    dot: () => dots(queries, keys),
    projection: () => dots(queries, units()),
    cosine: () => dots(unitRows(node, queries), units()),
    euclidean: () => node('Neg', [node('Sqrt', [squared()])]),
    'squared-euclidean': () => node('Neg', [squared()]),
  };
  const result = measures[distance]();
  return temperature === 1 ? result : node('Div', [result, temperature]);
}
