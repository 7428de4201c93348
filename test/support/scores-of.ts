import { rowsOf, scoreTask, supportSet, toArrays, validateOptions } from '@fewfold/core';

/** Runs an adapter with "images" that are their own embeddings, and with `graph` as its only ONNX file. */
export async function scoresOf(type, options, { support, queries, graph = undefined, shape = undefined }) {
  const width = queries[0].length;
  const borrow = async (images) => images.map((image) => Float32Array.from(image));
  const context = {
    threads: 1,
    encoder: async (name) => ({ name, width, shape: shape ?? [width], batchStatistics: false, borrow }),
    graph: async () => graph,
    pixels: async (images) => ({
      shape: [images.length, 1, 1, width],
      data: Float32Array.from(images.flat()),
    }),
    split: async () => undefined,
    fitted: (_, fit) => fit(),
    random: () => ({ sample: () => [] }),
  };
  const model = await type.create(validateOptions(type.options, options, 'test'), context);
  return toArrays(await scoreTask(model, { support: supportSet(support), queries }));
}

/** A graph that remembers what it was fed, as rows. `answer` gives its one output from those. */
export function graphOf(inputs, output, answer) {
  const calls = [];
  const rows = ({ shape, data }) =>
    rowsOf({ rows: shape[0], cols: data.length / shape[0], data }).map((row) => [...row]);
  return {
    calls,
    inputs: Object.entries(inputs).map(([name, shape]) => ({
      name,
      shape,
      type: shape.length === 1 ? 'int64' : 'float32',
    })),
    outputs: [{ name: 'out', shape: output }],
    async run(fed) {
      calls.push(Object.fromEntries(Object.entries(fed).map(([name, tensor]) => [name, rows(tensor)])));
      const data = Float32Array.from(answer(calls.at(-1)).flat());
      return { out: { shape: [data.length], data } };
    },
  };
}

export const rounded = (rows) => rows.map((row) => row.map((value) => Number(value.toFixed(4))));
