// Writes one graph out of single operators and of whole other graphs.
import {
  type Attributes,
  type GraphValue,
  type GraphWriter,
  InputError,
  memo,
  type Operand,
} from '@fewfold/core';
import {
  ELEMENT_TYPES,
  modelProto,
  nodeProto,
  type OnnxValue,
  type TensorData,
  tensorProto,
} from './build.js';
import { cutModel } from './cut.js';
import {
  encodeModel,
  type GraphProto,
  type ModelProto,
  type NodeProto,
  subgraphsOf,
  type TensorProto,
} from './proto.js';
import { upgraded } from './upgrade.js';

/** Protocol Buffers hold no more. */
const MOST_BYTES = 2 ** 31 - 2 ** 20;

export class Composer implements Pick<GraphWriter, 'node' | 'inBatches'> {
  #nodes: NodeProto[] = [];
  #written = 0;
  #names = 0;
  readonly #initializers: TensorProto[] = [];
  /** The models that were copied in, each with the prefix of its weights. */
  readonly #models = new Map<ModelProto, string>();
  readonly #opsets: Map<string, number>;

  constructor(opset = 18) {
    this.#opsets = new Map([['', opset]]);
  }

  /** A name that nothing has yet. */
  name(hint: string): GraphValue {
    return `${hint}_${this.#names++}`;
  }

  /** Stores a constant, which many nodes can then read. */
  readonly constant = (operand: Operand | TensorData): GraphValue => {
    if (typeof operand === 'string') return operand;
    const name = `constant_${this.#initializers.length}`;
    this.#initializers.push(tensorProto({ name, ...tensorOf(operand) }));
    return name;
  };

  /** Adds an operator, and gives the first of its outputs. */
  readonly add = (
    op: string,
    operands: readonly (Operand | TensorData)[],
    attributes: Attributes = {},
    outputs = [`${op}.${this.#written}`],
  ): GraphValue => {
    if (op.startsWith('ai.onnx.ml.')) this.#require('ai.onnx.ml', 3);
    this.#nodes.push(nodeProto({ op, inputs: operands.map(this.constant), outputs, attributes }));
    this.#written++;
    return outputs[0];
  };

  readonly node = ((op, operands, attributes, count?: number) => {
    if (count === undefined) return this.add(op, operands, attributes);
    const outputs = Array.from({ length: count }, () => this.name(op));
    this.add(op, operands, attributes, outputs);
    return outputs;
  }) as GraphWriter['node'];

  /** Gives a value a name that is in use already, or that callers will know it by. */
  define(name: string, value: GraphValue): void {
    this.add('Identity', [value], {}, [name]);
  }

  /** What `write` adds goes before all that is there. */
  prepend(write: () => void): void {
    this.#nodes = [...this.#nodesOf(write), ...this.#nodes];
  }

  /**
   * Copies in the part of a model that gives `outputs`. It takes and gives float32, whatever its own types.
   * Its weights are written once, however often it is copied.
   */
  inline(
    model: ModelProto,
    feeds: Readonly<Record<string, Operand>>,
    outputs: readonly string[],
  ): GraphValue[] {
    const cast = (value: Operand, to = ELEMENT_TYPES.float32) => this.node('Cast', [value], { to });
    const inputs = new Map(
      model.graph.input.flatMap(({ name, type }) =>
        Object.hasOwn(feeds, name) ? [[name, cast(feeds[name], type?.tensorType.elemType)]] : [],
      ),
    );
    const shared = memo(this.#models, model, () => this.#adopt(model));
    const own = `${this.name('graph')}/`;
    const weights = new Set(model.graph.initializer.map(({ name }) => name));
    const rename = (name = ''): string =>
      name && (weights.has(name) ? shared + name : (inputs.get(name) ?? own + name));
    const opset = Number(model.opsetImport.find(({ domain }) => isDefault(domain))?.version);
    const renamed = <T extends { name?: string }>(each: T): T => ({ ...each, name: rename(each.name) });
    const copyGraph = (graph: GraphProto): GraphProto => ({
      name: graph.name,
      node: this.#nodesOf(() => graph.node.forEach(copy)),
      initializer: graph.initializer.map(renamed),
      input: graph.input.map(renamed),
      output: graph.output.map(renamed),
    });
    const copy = (node: NodeProto): void => {
      const attribute = node.attribute.map((each) => (each.g ? { ...each, g: copyGraph(each.g) } : each));
      const [input, output] = [node.input, node.output].map((names) => names.map(rename));
      const copied = { ...node, name: node.name && own + node.name, input, output, attribute };
      this.#nodes.push(upgraded(copied, opset, this.node));
    };
    cutModel(model, outputs).graph.node.forEach(copy);
    return outputs.map((name) => cast(rename(name)));
  }

  readonly inBatches: GraphWriter['inBatches'] = (rows, size, map) => {
    if (!size) return map(rows);
    const { node } = this;
    const count = node('Shape', [rows], { end: 1 });
    const last = node('Squeeze', [node('Sub', [count, 1n])]);
    // [batches, size] row numbers. The last row fills up the last batch.
    const starts = node('Unsqueeze', [node('Range', [0n, node('Squeeze', [count]), BigInt(size)]), [1]]);
    const places = node('Min', [node('Add', [starts, [...Array(size).keys()]]), last]);
    const [batch, result] = [this.name('batch'), this.name('result')];
    const type = { tensorType: { elemType: ELEMENT_TYPES.float32 } };
    const body: GraphProto = {
      name: this.name('body'),
      node: this.#nodesOf(() => this.define(result, map(batch))),
      initializer: [],
      input: [{ name: batch, type }],
      output: [{ name: result, type }],
    };
    const results = node('Scan', [node('Gather', [rows, places])], { num_scan_inputs: 1 });
    this.#nodes.at(-1)?.attribute.push({ name: 'body', type: 5, g: body });
    return node('Slice', [node('Flatten', [results], { axis: 2 }), [0], count]);
  };

  /** The file, without what the outputs do not need. */
  finish(inputs: readonly OnnxValue[], outputs: readonly OnnxValue[], metadata = {}): Uint8Array {
    const models = [...this.#models.keys()];
    const functions = models.flatMap(({ functions = [] }) => functions);
    const whole = modelProto({ inputs, outputs, nodes: [], metadata });
    whole.graph = { ...whole.graph, node: this.#nodes, initializer: this.#initializers };
    whole.opsetImport = [...this.#opsets].map(([domain, version]) => ({ domain, version }));
    whole.functions = [...new Map(functions.map((each) => [`${each.domain}.${each.name}`, each])).values()];
    // Opset 18 needs no more than IR version 8, which old runtimes read, whatever a model's exporter wrote.
    if (this.#opsets.get('') !== 18 || functions.length > 0)
      whole.irVersion = Math.max(8, ...models.map(({ irVersion }) => Number(irVersion)));
    const names = outputs.map(({ name }) => name);
    const model = cutModel(whole, names);
    const bytes = model.graph.initializer.reduce((sum, { rawData }) => sum + (rawData?.length ?? 0), 0);
    if (bytes > MOST_BYTES)
      throw new InputError(
        `its weights take ${(bytes / 2 ** 30).toFixed(1)} GiB, and one ONNX file holds 2 GiB.`,
      );
    return encodeModel(model);
  }

  #adopt({ graph, opsetImport, functions = [] }: ModelProto): string {
    const prefix = `${this.name('weights')}/`;
    for (const each of graph.initializer) this.#initializers.push({ ...each, name: prefix + each.name });
    // Exporters import domains that they do not use, in versions that lack operators which we do use.
    const used = new Set([graph, ...functions].flatMap(domainsIn));
    for (const { domain, version } of opsetImport) {
      if (isDefault(domain) || used.has(domain))
        this.#require(isDefault(domain) ? '' : domain, Number(version));
    }
    return prefix;
  }

  #require(domain: string, version: number): void {
    this.#opsets.set(domain, Math.max(version, this.#opsets.get(domain) ?? 0));
  }

  #nodesOf(write: () => void): NodeProto[] {
    const [outer, inner]: NodeProto[][] = [this.#nodes, []];
    this.#nodes = inner;
    write();
    this.#nodes = outer;
    return inner;
  }
}

function domainsIn({ node }: { node: NodeProto[] }): (string | undefined)[] {
  return node.flatMap((each) => [each.domain, ...subgraphsOf(each).flatMap(domainsIn)]);
}

function isDefault(domain: string): boolean {
  return domain === '' || domain === 'ai.onnx';
}

function tensorOf(operand: Exclude<Operand, GraphValue> | TensorData): TensorData {
  if (typeof operand === 'number') return { shape: [], data: Float32Array.of(operand) };
  if (typeof operand === 'bigint') return { shape: [], data: BigInt64Array.of(operand) };
  if ('rows' in operand) return { shape: [operand.rows, operand.cols], data: operand.data };
  if ('shape' in operand) return operand;
  const data = 'buffer' in operand ? operand : BigInt64Array.from(operand, BigInt);
  return { shape: [data.length], data };
}
