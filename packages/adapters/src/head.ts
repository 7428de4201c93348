import { type Encoder, type Graph, InputError, type Tensor } from '@fewfold/core/toolkit';

/** Runs a graph with its inputs and outputs matched by position, as exporters name them anyhow. */
export async function runByPosition(graph: Graph, tensors: readonly Tensor[]): Promise<Tensor[]> {
  const outputs = await graph.run(Object.fromEntries(graph.inputs.map(({ name }, i) => [name, tensors[i]])));
  return graph.outputs.map(({ name }) => outputs[name]);
}

export function requireWidth(expected: number | null | undefined, given: number, encoder: Encoder): void {
  if (!expected || expected === given) return;
  throw new InputError(
    `head expects ${expected} features but encoder "${encoder.name}" gives ${given}. ` +
      'Was the head exported from another backbone?',
  );
}

export function requireSize(output: Tensor, size: number, meaning: string): void {
  if (output.data.length === size) return;
  throw new InputError(
    `the graph gives an output of shape [${output.shape.join(', ')}], where ${meaning} is needed.`,
  );
}

/** For a graph whose inputs are not of the form that the adapter feeds. */
export function wrongInputs({ inputs }: Graph, form: string): InputError {
  const found = inputs.map(
    ({ name, shape }) => `"${name}" [${shape.map((size) => size ?? 'any').join(', ')}]`,
  );
  return new InputError(
    `the graph must take ${form}, but it takes ${found.join(' and ')}. Is it of another type?`,
  );
}
