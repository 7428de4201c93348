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

const FROM_FLOAT32: Record<string, (data: Float32Array) => Ort.Tensor.DataType> = {
  float32: (data) => (data.buffer instanceof SharedArrayBuffer ? new Float32Array(data) : data),
  float64: (data) => new Float64Array(data),
  float16: (data) => Uint16Array.from(data, toFloat16Bits),
  uint8: (data) => new Uint8Array(data),
  bool: (data) => new Uint8Array(data),
  int32: (data) => new Int32Array(data),
  int64: (data) => BigInt64Array.from(data, (value) => BigInt(Math.round(value))),
};

/** A loaded graph that takes and gives float32, whatever its own element types. It blocks its thread. */
export class Session implements Signature {
  readonly inputs: readonly TensorInfo[];
  readonly outputs: readonly TensorInfo[];

  private constructor(
    readonly label: string,
    private readonly device: string,
    private readonly session: Ort.InferenceSession,
  ) {
    this.inputs = session.inputMetadata.map(infoOf);
    this.outputs = session.outputMetadata.map(infoOf);
  }

  static async open(file: ModelFile, device: string, threads?: number): Promise<Session> {
    const session = await onDevice(device, () => createSession(file, device, threads));
    return new Session(file.label, device, session);
  }

  async run(
    inputs: Readonly<Record<string, Tensor>>,
    wanted?: readonly string[],
  ): Promise<Record<string, Tensor>> {
    const feeds = Object.fromEntries(
      this.inputs.map((info) => [info.name, this.#feed(info, inputs[info.name])]),
    );
    const names = wanted ?? this.outputs.map(({ name }) => name);
    try {
      const results = await onDevice(this.device, () => this.session.run(feeds, names));
      return Object.fromEntries(names.map((name) => [name, toFloat32(results[name])]));
    } catch (error) {
      const shapes = this.inputs.map(({ name }) => shapeText(inputs[name].shape)).join(' and ');
      const where = this.device === 'cpu' ? '' : ` on the device "${this.device}"`;
      throw new InputError(
        `${this.label} failed on an input of shape ${shapes}${where}: ${reasonOf(error)}.`,
      );
    }
  }

  release(): Promise<void> {
    return onDevice(this.device, () => this.session.release());
  }

  #feed({ name, type, shape }: TensorInfo, tensor: Tensor | undefined): Ort.Tensor {
    const which = `the input "${name}" of ${this.label}`;
    if (!tensor) throw new InputError(`nothing was given for ${which}.`);
    if (!FROM_FLOAT32[type]) throw new InputError(`${which} has the type ${type}. Export it as float32.`);
    const fits =
      shape.length === tensor.shape.length && shape.every((size, i) => !size || size === tensor.shape[i]);
    // A graph that declares no shape at all shows an empty one.
    if (!fits && shape.length > 0) {
      throw new InputError(
        `${which} has the shape ${shapeText(shape)}, but was given ${shapeText(tensor.shape)}.`,
      );
    }
    const value = FROM_FLOAT32[type](tensor.data);
    const feed = new (runtime().Tensor)(type as Ort.Tensor.Type, value, tensor.shape);
    // From Node 24, Tensor turns the bits into a Float16Array, which the native binding takes for empty.
    return type === 'float16' ? Object.defineProperty(feed, 'data', { value }) : feed;
  }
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
