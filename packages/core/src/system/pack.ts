import { InputError } from '../errors.js';

const ARRAY_TYPES = { Float64Array, Float32Array, Int32Array, Uint32Array, Uint16Array, Uint8Array };
type ArrayName = keyof typeof ARRAY_TYPES;
type ArrayStub = { $array: ArrayName; offset: number; length: number };

/** What a run of bytes holds, and the newest layout of it that this release knows. */
export interface Format {
  readonly name: string;
  readonly version: number;
}

/**
 * Writes JSON data that may hold typed arrays as versioned bytes: the length of a JSON header as a
 * little-endian uint32, the header, then each array's contents. Reading them runs no code.
 */
export function pack(format: Format, value: unknown): Uint8Array {
  const arrays: Uint8Array[] = [];
  let offset = 0;
  // Not a JSON.stringify replacer: that runs after a Buffer's toJSON has copied it into a plain array.
  const withStubs = (item: unknown): unknown => {
    if (typeof item !== 'object' || item === null) return item;
    if (Array.isArray(item)) return item.map(withStubs);
    if (!ArrayBuffer.isView(item)) {
      return Object.fromEntries(Object.entries(item).map(([key, each]) => [key, withStubs(each)]));
    }
    const name = (Object.keys(ARRAY_TYPES) as ArrayName[]).find((type) => item instanceof ARRAY_TYPES[type]);
    if (!name) throw new TypeError(`cannot store a ${item.constructor.name}`);
    const stub: ArrayStub = { $array: name, offset, length: item.byteLength };
    arrays.push(new Uint8Array(item.buffer, item.byteOffset, item.byteLength));
    offset += item.byteLength;
    return stub;
  };
  const header = JSON.stringify({ format: format.name, version: format.version, value: withStubs(value) });
  const length = Buffer.alloc(4);
  length.writeUInt32LE(Buffer.byteLength(header));
  return Buffer.concat([length, Buffer.from(header), ...arrays]);
}

/** Reads what `pack` wrote. Bytes of another format, of a newer version or cut short are refused. */
export function unpack<T>(format: Format, bytes: Uint8Array): T {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  let document: { format: unknown; version: number; value: T };
  try {
    const body = 4 + buffer.readUInt32LE();
    document = JSON.parse(buffer.toString('utf8', 4, body), (_key, item) =>
      Object.hasOwn(ARRAY_TYPES, item?.$array) ? readArray(buffer.subarray(body), item) : item,
    );
  } catch (cause) {
    throw new InputError(`this is not a saved ${format.name}, or it is damaged.`, { cause });
  }
  if (document?.format !== format.name) throw new InputError(`this is not a saved ${format.name}.`);
  if (document.version > format.version) {
    throw new InputError(
      `this ${format.name} has format version ${document.version}, and this release reads up to ` +
        `${format.version}. Upgrade fewfold.`,
    );
  }
  return document.value;
}

function readArray(body: Buffer, { $array, offset, length }: ArrayStub): ArrayBufferView {
  if (offset + length > body.length) throw new RangeError('an array is cut short');
  return new ARRAY_TYPES[$array](new Uint8Array(body.subarray(offset, offset + length)).buffer);
}
