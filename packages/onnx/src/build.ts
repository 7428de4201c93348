// Writes an ONNX file from a plain description of its graph.
import { type Attributes, sizeOfShape } from '@fewfold/core';
import {
  type AttributeProto,
  encodeModel,
  type ModelProto,
  type NodeProto,
  type TensorProto,
} from './proto.js';

/** TensorProto.DataType, under the names that ONNX Runtime uses. */
export const ELEMENT_TYPES = {
  float32: 1,
  uint8: 2,
  int8: 3,
  uint16: 4,
  int16: 5,
  int32: 6,
  int64: 7,
  bool: 9,
  float16: 10,
  float64: 11,
  uint32: 12,
  uint64: 13,
  bfloat16: 16,
};

export type ElementType = keyof typeof ELEMENT_TYPES;

/** An input or output of a graph. */
export interface OnnxValue {
  readonly name: string;
  /** Default `float32`. */
  readonly type?: ElementType;
  /** A string names a dynamic axis, and `null` leaves one unnamed. */
  readonly shape: readonly (number | string | null)[];
}

export interface TensorData {
  /** Default: the array's own. Name it for `bool` (bytes) and for 16-bit floats (bits in a Uint16Array). */
  readonly type?: ElementType;
  readonly shape: readonly number[];
  readonly data: ArrayBufferView & { readonly length: number; readonly [Symbol.toStringTag]: string };
}

export type OnnxTensor = TensorData & { readonly name: string };

export interface OnnxNode {
  /** Such as `Conv`. One of another domain has that in front: `ai.onnx.ml.Scaler`. */
  readonly op: string;
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  readonly attributes?: Readonly<Record<string, Attributes[string] | TensorData>>;
}

export interface OnnxModel {
  readonly inputs: readonly OnnxValue[];
  readonly outputs: readonly OnnxValue[];
  /** Each node after those whose outputs it reads. */
  readonly nodes: readonly OnnxNode[];
  readonly initializers?: readonly OnnxTensor[];
  readonly metadata?: Readonly<Record<string, string>>;
  /** Default 17. */
  readonly opset?: number;
  /** Default 8. */
  readonly irVersion?: number;
}

export function buildModel(model: OnnxModel): Uint8Array {
  return encodeModel(modelProto(model));
}

export function modelProto(model: OnnxModel): ModelProto {
  const { inputs, outputs, nodes, initializers = [], metadata = {}, opset = 17, irVersion = 8 } = model;
  return {
    irVersion,
    producerName: 'fewfold',
    opsetImport: [{ domain: '', version: opset }],
    metadataProps: Object.entries(metadata).map(([key, value]) => ({ key, value })),
    graph: {
      name: 'main',
      node: nodes.map(nodeProto),
      initializer: initializers.map(tensorProto),
      input: inputs.map(valueProto),
      output: outputs.map(valueProto),
    },
  };
}

function valueProto({ name, type = 'float32', shape }: OnnxValue) {
  const dim = shape.map((axis) =>
    typeof axis === 'string' ? { dimParam: axis } : { dimValue: axis ?? undefined },
  );
  return { name, type: { tensorType: { elemType: ELEMENT_TYPES[type], shape: { dim } } } };
}

export function tensorProto({ name, type, shape, data }: TensorData & { name?: string }): TensorProto {
  if (data.length !== sizeOfShape(shape)) {
    throw new RangeError(`tensor "${name}" has ${data.length} values, but its shape is [${shape}]`);
  }
  const ownType = data[Symbol.toStringTag].replace(/Big|Clamped|Array/g, '').toLowerCase() as ElementType;
  const rawData = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  return { name, dims: [...shape], dataType: ELEMENT_TYPES[type ?? ownType], rawData };
}

export function nodeProto({ op, inputs, outputs, attributes = {} }: OnnxNode): NodeProto {
  const attribute = Object.entries(attributes).map(([name, value]) => ({ name, ...attributeProto(value) }));
  const dot = op.lastIndexOf('.');
  return {
    ...(dot > 0 && { domain: op.slice(0, dot) }),
    opType: op.slice(dot + 1),
    input: [...inputs],
    output: [...outputs],
    attribute,
  };
}

/** `type` is AttributeProto.AttributeType. */
function attributeProto(value: Attributes[string] | TensorData): Omit<AttributeProto, 'name'> {
  if (typeof value === 'number') return { type: 2, i: integer(value) };
  if (typeof value === 'string') return { type: 3, s: Buffer.from(value) };
  if (value instanceof Float32Array) return { type: 6, floats: Array.from(value) };
  if ('float' in value) return { type: 1, f: value.float };
  if ('data' in value) return { type: 4, t: tensorProto(value) };
  if (value.every((each) => typeof each === 'number')) return { type: 7, ints: value.map(integer) };
  return { type: 8, strings: value.map((each) => Buffer.from(each)) };
}

function integer(value: number): number {
  if (!Number.isInteger(value)) throw new TypeError(`${value} is no integer; write { float: ${value} }`);
  return value;
}
