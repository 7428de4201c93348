// ONNX files as the messages of the official schema. The types below name only the fields that we use, but a
// decoded message keeps them all, even those of a newer schema, so that writing it back loses nothing.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { once } from '@fewfold/core';
import type * as Protobuf from 'protobufjs';

/** A decoded int64 is an object, which `Number` converts. */
type Int64 = number | { toString(): string };

export interface ModelProto {
  irVersion?: Int64;
  producerName?: string;
  opsetImport: { domain: string; version: Int64 }[];
  metadataProps: Entry[];
  graph: GraphProto;
  functions?: { domain?: string; name?: string; node: NodeProto[] }[];
}

export interface GraphProto {
  name?: string;
  /** Each node after those whose outputs it reads. */
  node: NodeProto[];
  initializer: TensorProto[];
  input: ValueInfoProto[];
  output: ValueInfoProto[];
  valueInfo?: ValueInfoProto[];
}

export interface NodeProto {
  name?: string;
  domain?: string;
  opType: string;
  input: string[];
  output: string[];
  attribute: AttributeProto[];
}

export interface AttributeProto {
  name: string;
  type: number;
  f?: number;
  i?: Int64;
  s?: Uint8Array;
  t?: TensorProto | null;
  g?: GraphProto | null;
  floats?: number[];
  ints?: Int64[];
  strings?: Uint8Array[];
  tensors?: TensorProto[];
  graphs?: GraphProto[];
}

export interface TensorProto {
  name?: string;
  dims: Int64[];
  dataType: number;
  rawData?: Uint8Array;
  externalData?: Entry[];
  /** 1 where the data is external. */
  dataLocation?: number;
}

export interface ValueInfoProto {
  name: string;
  type?: { tensorType: { elemType: number; shape?: { dim: { dimValue?: Int64; dimParam?: string }[] } } };
}

interface Entry {
  key: string;
  value: string;
}

/** Loaded on first use, so that worker threads and --help never pay for it. */
const schema = once(() => {
  const { parse, Reader } = createRequire(import.meta.url)('protobufjs') as typeof Protobuf;
  const { root } = parse(readFileSync(new URL('../schema/onnx-ml.proto', import.meta.url), 'utf8'));
  return { Reader, Model: root.lookupType('onnx.ModelProto') };
});

/** Throws if the bytes are no ONNX model. Weights are views on `bytes`, and not copies. */
export function decodeModel(bytes: Uint8Array): ModelProto {
  const { Reader, Model } = schema();
  const reader = Object.assign(Reader.create(bytes), { discardUnknown: false });
  const model = Model.decode(reader) as unknown as ModelProto;
  if (!model.graph) throw new Error('it has no graph');
  return model;
}

export function encodeModel(model: ModelProto): Uint8Array {
  return schema().Model.encode(model).finish();
}

/** The graphs that a node holds: the branches of an `If`, the body of a `Loop`. */
export function subgraphsOf({ attribute }: NodeProto): GraphProto[] {
  return attribute.flatMap(({ g, graphs = [] }) => (g ? [g, ...graphs] : graphs));
}
