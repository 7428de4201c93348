// A safetensors file:  uint64 length of the header | the header, in JSON | each tensor's bytes, little-endian.
import { fromFloat16Bits, InputError, type Tensor } from '@fewfold/core';

interface Entry {
  readonly dtype: string;
  readonly shape: readonly number[];
  readonly data_offsets: readonly [number, number];
}

const TO_FLOAT32: Readonly<Record<string, (bytes: ArrayBuffer) => Float32Array>> = {
  F32: (bytes) => new Float32Array(bytes),
  F16: (bytes) => Float32Array.from(new Uint16Array(bytes), fromFloat16Bits),
  BF16: (bytes) => new Float32Array(Uint32Array.from(new Uint16Array(bytes), (bits) => bits << 16).buffer),
};

/** Looks tensors up by name, with or without `prefix`, and gives each as float32. */
export function readSafetensors(bytes: Uint8Array, prefix: string): (name: string) => Tensor {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  let header: Map<string, Entry>;
  let body: Buffer;
  try {
    const start = 8 + Number(file.readBigUInt64LE());
    header = new Map(Object.entries(JSON.parse(file.toString('utf8', 8, start))));
    body = file.subarray(start);
  } catch (cause) {
    throw new InputError('its weights are not a safetensors file.', { cause });
  }
  return (name) => {
    const entry = header.get(name) ?? header.get(prefix + name);
    if (!entry) throw new InputError(`its weights have no "${name}".`);
    const { dtype, shape, data_offsets: offsets } = entry;
    if (!Object.hasOwn(TO_FLOAT32, dtype))
      throw new InputError(`its weight "${name}" has the type ${dtype}, and not F32, F16 or BF16.`);
    const stored = body.subarray(...offsets);
    if (stored.length !== shape.reduce((size, axis) => size * axis, dtype === 'F32' ? 4 : 2))
      throw new InputError(`its weight "${name}" is cut short.`);
    return { shape, data: TO_FLOAT32[dtype](new Uint8Array(stored).buffer) };
  };
}
