// Running the graphs that users exported, and telling them when one does not fit.
import {
  chunks,
  type Encoder,
  type Graph,
  InputError,
  inLanes,
  rowsOf,
  type ScorerContext,
  type ScoringModel,
  scoreTask,
  type Tensor,
  type Vector,
} from '@fewfold/core/toolkit';

/** Runs a graph with its inputs and outputs matched by position, as exporters name them anyhow. */
export async function runByPosition(graph: Graph, tensors: readonly Tensor[]): Promise<Tensor[]> {
  const outputs = await graph.run(Object.fromEntries(graph.inputs.map(({ name }, i) => [name, tensors[i]])));
  return graph.outputs.map(({ name }) => outputs[name]);
}

/**
 * One row for each item, from a graph that may take a `fixed` number of them only. The last turn is then padded.
 * Any other graph is given `most` at a time.
 */
export async function inTurns<Item>(
  items: readonly Item[],
  fixed: number | null | undefined,
  run: (batch: Item[]) => Promise<Float32Array>,
  most = items.length,
): Promise<Vector[]> {
  const turns: Vector[][] = [];
  for (const batch of chunks(items, fixed ?? most)) {
    const length = fixed ?? batch.length;
    const data = await run(Array.from({ length }, (_, i) => batch[i] ?? batch[0]));
    turns.push(rowsOf({ rows: batch.length, cols: data.length / length, data }));
  }
  return turns.flat();
}

/** Adds a fast path to a model that spends its time in a graph: several episodes at once, one per thread. */
export function concurrently(model: ScoringModel, { threads }: ScorerContext): ScoringModel {
  return { ...model, scoreTasks: (tasks) => inLanes(tasks, 2 * threads, (task) => scoreTask(model, task)) };
}

export function requireWidth(expected: number | null | undefined, given: number, encoder: Encoder): void {
  if (!expected || expected === given) return;
  throw new InputError(
    `head expects ${expected} features but encoder "${encoder.name}" gives ${given}. ` +
      'Was the head exported from another backbone?',
  );
}

/** The values of an output, which must number `size`. */
export function dataOf({ shape, data }: Tensor, size: number, meaning: string): Float32Array {
  if (data.length === size) return data;
  throw new InputError(`the graph gives an output of shape ${shapeText(shape)}, where ${meaning} is needed.`);
}

/** For a graph whose inputs are not of the form that the adapter feeds. */
export function wrongInputs({ inputs }: Graph, form: string): InputError {
  const found = inputs.map(({ name, shape }) => `"${name}" ${shapeText(shape)}`).join(' and ');
  return new InputError(`the graph must take ${form}, but it takes ${found}. Is it of another type?`);
}

export function shapeText(shape: readonly (number | null)[]): string {
  return `[${shape.map((size) => size ?? 'any').join(', ')}]`;
}
