/** Writes ONNX files. The field numbers are those of onnx.proto, cut down to what a plain graph needs. */
import protobuf from 'protobufjs';

/** TensorProto.DataType, under the names that ONNX Runtime uses. */
const ELEMENT_TYPES = {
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

export interface OnnxTensor {
  readonly name: string;
  /** Default: the array's own. Name it for `bool` (bytes) and for 16-bit floats (bits in a Uint16Array). */
  readonly type?: ElementType;
  readonly shape: readonly number[];
  readonly data: NodeJS.TypedArray;
}

/** Plain numbers are integers. Write a float as `{ float: 0.5 }`, and a list of floats as a Float32Array. */
export type OnnxAttribute =
  number | readonly number[] | { readonly float: number } | Float32Array | string | Omit<OnnxTensor, 'name'>;

export interface OnnxNode {
  /** An operator of the default domain, such as `Conv`. */
  readonly op: string;
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  readonly attributes?: Readonly<Record<string, OnnxAttribute>>;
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

const SCHEMA = `
  syntax = "proto2";
  message Model {
    optional int64 irVersion = 1; optional string producerName = 2; optional Graph graph = 7;
    repeated Opset opsets = 8; repeated Entry metadata = 14;
  }
  message Opset { optional string domain = 1; optional int64 version = 2; }
  message Entry { optional string key = 1; optional string value = 2; }
  message Graph {
    repeated Node nodes = 1; optional string name = 2; repeated Tensor initializers = 5;
    repeated Value inputs = 11; repeated Value outputs = 12;
  }
  message Node {
    repeated string inputs = 1; repeated string outputs = 2; optional string op = 4;
    repeated Attribute attributes = 5;
  }
  message Attribute {
    optional string name = 1; optional float float = 2; optional int64 int = 3; optional string string = 4;
    optional Tensor tensor = 5; repeated float floats = 7; repeated int64 ints = 8; optional int32 kind = 20;
  }
  message Tensor {
    repeated int64 shape = 1; optional int32 type = 2; optional string name = 8; optional bytes data = 9;
  }
  message Value { optional string name = 1; optional Type type = 2; }
  message Type { optional TensorType tensor = 1; }
  message TensorType { optional int32 element = 1; optional Shape shape = 2; }
  message Shape { repeated Axis axes = 1; }
  message Axis { optional int64 size = 1; optional string name = 2; }
`;

const Model = protobuf.parse(SCHEMA).root.lookupType('Model');

export function encodeModel(model: OnnxModel): Uint8Array {
  const { inputs, outputs, nodes, initializers = [], metadata = {}, opset = 17, irVersion = 8 } = model;
  return Model.encode({
    irVersion,
    producerName: 'fewfold',
    opsets: [{ domain: '', version: opset }],
    metadata: Object.entries(metadata).map(([key, value]) => ({ key, value })),
    graph: {
      name: 'main',
      nodes: nodes.map(nodeMessage),
      initializers: initializers.map(tensorMessage),
      inputs: inputs.map(valueMessage),
      outputs: outputs.map(valueMessage),
    },
  }).finish();
}

function valueMessage({ name, type = 'float32', shape }: OnnxValue): object {
  const axes = shape.map((axis) => (typeof axis === 'string' ? { name: axis } : { size: axis }));
  return { name, type: { tensor: { element: ELEMENT_TYPES[type], shape: { axes } } } };
}

function tensorMessage({ name, type, shape, data }: Omit<OnnxTensor, 'name'> & { name?: string }): object {
  if (data.length !== shape.reduce((count, size) => count * size, 1)) {
    throw new RangeError(`tensor "${name}" has ${data.length} values, but its shape is [${shape}]`);
  }
  const ownType = data[Symbol.toStringTag].replace(/Big|Clamped|Array/g, '').toLowerCase() as ElementType;
  const bytes = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  return { name, shape, type: ELEMENT_TYPES[type ?? ownType], data: bytes };
}

function nodeMessage({ attributes = {}, ...node }: OnnxNode): object {
  const named = Object.entries(attributes).map(([name, value]) => ({ name, ...attributeMessage(value) }));
  return { ...node, attributes: named };
}

/** `kind` is AttributeProto.AttributeType. */
function attributeMessage(value: OnnxAttribute): object {
  if (typeof value === 'number') return { kind: 2, int: integer(value) };
  if (typeof value === 'string') return { kind: 3, string: value };
  if (value instanceof Float32Array) return { kind: 6, floats: Array.from(value) };
  if ('float' in value) return { kind: 1, float: value.float };
  if ('data' in value) return { kind: 4, tensor: tensorMessage(value) };
  return { kind: 7, ints: value.map(integer) };
}

function integer(value: number): number {
  if (!Number.isInteger(value)) throw new TypeError(`${value} is no integer; write { float: ${value} }`);
  return value;
}
