// NumPy's array format (numpy.lib.format).
import { fromFloat16Bits, InputError, sizeOfShape } from '@fewfold/core';
import { asBuffer } from '../buffers.js';
import { damaged } from '../images/format.js';

export interface ArrayHeader {
  /** Byte order, kind and size, as in `<f4`. */
  readonly type: string;
  readonly shape: readonly number[];
  readonly itemBytes: number;
  /** Where the values start. */
  readonly start: number;
  /** The first index changes fastest, as in MATLAB. */
  readonly isFortran: boolean;
}

const NUMBERS: Record<string, (view: DataView, at: number, little: boolean) => number> = {
  b1: (view, at) => view.getUint8(at),
  u1: (view, at) => view.getUint8(at),
  i1: (view, at) => view.getInt8(at),
  u2: (view, at, little) => view.getUint16(at, little),
  i2: (view, at, little) => view.getInt16(at, little),
  u4: (view, at, little) => view.getUint32(at, little),
  i4: (view, at, little) => view.getInt32(at, little),
  u8: (view, at, little) => Number(view.getBigUint64(at, little)),
  i8: (view, at, little) => Number(view.getBigInt64(at, little)),
  f2: (view, at, little) => fromFloat16Bits(view.getUint16(at, little)),
  f4: (view, at, little) => view.getFloat32(at, little),
  f8: (view, at, little) => view.getFloat64(at, little),
};

/** `head` is the start of the file. */
export function readArrayHeader(head: Uint8Array): ArrayHeader {
  const bytes = asBuffer(head);
  if (bytes.length < 12 || bytes.toString('latin1', 0, 6) !== '\x93NUMPY') throw damaged('npy', 'no header');
  const start = bytes[6] === 1 ? 10 + bytes.readUInt16LE(8) : 12 + bytes.readUInt32LE(8);
  const text = bytes.toString('latin1', 10, start);
  if (start > bytes.length || !/'descr'.*}/s.test(text) || !/'shape': *\(.*\)/.test(text))
    throw damaged('npy', 'its header is cut short');
  const [, type = '', kind, size] = /'descr': *'([<>|]([a-zA-Z])(\d*))'/.exec(text) ?? [];
  if (!NUMBERS[type.slice(1)] && kind !== 'U' && kind !== 'S') {
    throw new InputError(
      'it holds Python objects or records. Give every row one length, and in Python save ' +
        'numpy.array(ARRAY.tolist()) in its place.',
    );
  }
  const shape = (/'shape': *\((.*?)\)/.exec(text)?.[1].match(/\d+/g) ?? []).map(Number);
  const itemBytes = Number(size) * (kind === 'U' ? 4 : 1);
  return { type, shape, itemBytes, start, isFortran: /'fortran_order': *True/.test(text) };
}

/** The same array with its last index changing fastest, which every reader here assumes. */
export function inRowOrder(bytes: Uint8Array): Uint8Array {
  const header = readArrayHeader(bytes);
  const { type, shape, itemBytes, start, isFortran } = header;
  if (!isFortran) return bytes;
  viewOf(bytes, header);
  const head = writeArrayHeader(type, shape);
  const ordered = new Uint8Array(head.length + sizeOfShape(shape) * itemBytes);
  ordered.set(head);
  let to = head.length;
  const copy = (axis: number, from: number, stride: number): void => {
    if (axis === shape.length) for (let i = 0; i < itemBytes; i++) ordered[to++] = bytes[from + i];
    else for (let i = 0; i < shape[axis]; i++) copy(axis + 1, from + i * stride, stride * shape[axis]);
  };
  if (ordered.length > head.length) copy(0, start, itemBytes);
  return ordered;
}

export function writeArrayHeader(type: string, shape: readonly number[]): Uint8Array {
  const text = `{'descr': '${type}', 'fortran_order': False, 'shape': (${shape.join(', ')}), }\n`;
  return Uint8Array.from(`\x93NUMPY\x01\x00${String.fromCharCode(text.length)}\x00${text}`, (character) =>
    character.charCodeAt(0),
  );
}

/** Every value as text, in row order. */
export function readTexts(bytes: Uint8Array): string[] {
  const header = readArrayHeader(bytes);
  const { type, shape, itemBytes, start } = header;
  const [view, little] = [viewOf(bytes, header), type[0] !== '>'];
  const textAt = (at: number): string => {
    if (type[1] === 'S') return asBuffer(bytes).toString('utf8', start + at, start + at + itemBytes);
    if (type[1] !== 'U') return String(NUMBERS[type.slice(1)](view, at, little));
    const points = Array.from({ length: itemBytes / 4 }, (_, i) => view.getUint32(at + 4 * i, little));
    return String.fromCodePoint(...points);
  };
  return Array.from({ length: sizeOfShape(shape) }, (_, i) => textAt(i * itemBytes).replace(/\0+$/, ''));
}

/** How an array of this shape is an image, if it is one. Channels come last, unless only first fits. */
export function imageAxes(shape: readonly number[]) {
  const [a, b, c = 1] = shape;
  if (shape.length < 2 || shape.length > 3 || shape.includes(0)) return undefined;
  if (c <= 4) return { height: a, width: b, channels: c, planar: false };
  return a <= 4 ? { height: b, width: c, channels: a, planar: true } : undefined;
}

/** Reads the numbers of an array by their place in it. */
export function numberReader(bytes: Uint8Array, header: ArrayHeader): (index: number) => number {
  const { type, itemBytes } = header;
  const [read, view, little] = [NUMBERS[type.slice(1)], viewOf(bytes, header), type[0] !== '>'];
  if (!read) throw new InputError('it holds text, not numbers.');
  return (index) => read(view, index * itemBytes, little);
}

function viewOf(bytes: Uint8Array, { shape, itemBytes, start }: ArrayHeader): DataView {
  if (start + sizeOfShape(shape) * itemBytes > bytes.length) throw damaged('npy', 'it is cut short');
  return new DataView(bytes.buffer, bytes.byteOffset + start);
}
