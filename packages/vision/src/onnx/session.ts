import {
  fromFloat16Bits,
  type Graph,
  InputError,
  type Tensor,
  type TensorInfo,
  toFloat16Bits,
} from '@fewfold/core';
import type * as Ort from 'onnxruntime-common';
import { onDevice } from './device-lock.js';
import type { ModelFile } from './model-file.js';
import { createSession, reasonOf, runtime } from './runtime.js';

export type Signature = Pick<Graph, 'inputs' | 'outputs'>;
export type Tensors = Readonly<Record<string, Tensor>>;

/** A graph that takes and gives float32, whatever its own element types. */
export interface Runner {
  readonly label: string;
  run(inputs: Tensors, wanted?: readonly string[]): Promise<Record<string, Tensor>>;
}

export type Session = Runner & Signature & { release(): Promise<void> };

const FROM_FLOAT32: Record<string, (data: Float32Array) => Ort.Tensor.DataType> = {
  float32: (data) => (data.buffer instanceof SharedArrayBuffer ? new Float32Array(data) : data),
  float64: (data) => new Float64Array(data),
  float16: (data) => Uint16Array.from(data, toFloat16Bits),
  uint8: (data) => new Uint8Array(data),
  bool: (data) => new Uint8Array(data),
  int32: (data) => new Int32Array(data),
  int64: (data) => BigInt64Array.from(data, (value) => BigInt(Math.round(value))),
};

/** It blocks its thread while it runs. */
export async function openSession(file: ModelFile, device: string, threads = 1): Promise<Session> {
  const { label } = file;
  const session = await onDevice(device, () => createSession(file, device, threads));
  const inputs = session.inputMetadata.map(infoOf);
  const outputs = session.outputMetadata.map(infoOf);
  const run: Session['run'] = async (given, wanted = session.outputNames) => {
    const feeds = Object.fromEntries(
      inputs.map((info) => [info.name, feedOf(given[info.name], info, label)]),
    );
    try {
      const results = await onDevice(device, () => session.run(feeds, wanted));
      return Object.fromEntries(wanted.map((name) => [name, toFloat32(results[name])]));
    } catch (error) {
      const shapes = inputs.map(({ name }) => shapeText(given[name].shape)).join(' and ');
      const where = device === 'cpu' ? '' : ` on the device "${device}"`;
      throw new InputError(`${label} failed on an input of shape ${shapes}${where}: ${reasonOf(error)}.`);
    }
  };
  const release = () => onDevice(device, () => session.release());
  return { label, inputs, outputs, run, release };
}

function feedOf(tensor: Tensor | undefined, input: TensorInfo, label: string): Ort.Tensor {
  const { name, type, shape } = input;
  const which = `the input "${name}" of ${label}`;
  if (!tensor) throw new InputError(`nothing was given for ${which}.`);
  if (!FROM_FLOAT32[type]) throw new InputError(`${which} has the type ${type}. Export it as float32.`);
  const given = tensor.shape;
  const fits = shape.length === given.length && shape.every((size, i) => !size || size === given[i]);
  // A graph that declares no shape at all shows an empty one.
  if (!fits && shape.length > 0)
    throw new InputError(`${which} has the shape ${shapeText(shape)}, but was given ${shapeText(given)}.`);
  const value = FROM_FLOAT32[type](tensor.data);
  const feed = new (runtime().Tensor)(type as Ort.Tensor.Type, value, given);
  // From Node 24, Tensor turns the bits into a Float16Array, which the native binding takes for empty.
  return type === 'float16' ? Object.defineProperty(feed, 'data', { value }) : feed;
}

export function shapeText(shape: readonly (number | null)[]): string {
  return `[${shape.map((size) => size ?? 'any').join(', ')}]`;
}

function infoOf(value: Ort.InferenceSession.ValueMetadata): TensorInfo {
  if (!value.isTensor) return { name: value.name, type: 'sequence or map', shape: [] };
  const shape = value.shape.map((size) => (typeof size === 'number' && size > 0 ? size : null));
  return { name: value.name, type: value.type, shape };
}

function toFloat32({ type, dims, data }: Ort.Tensor): Tensor {
  if (data instanceof Float32Array) return { shape: dims, data };
  // Newer Nodes have Float16Array, and then the values arrive as numbers.
  const convert = type === 'float16' && data instanceof Uint16Array ? fromFloat16Bits : Number;
  return { shape: dims, data: Float32Array.from(data as ArrayLike<number>, (value) => convert(value)) };
}
