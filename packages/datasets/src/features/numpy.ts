// Features in NumPy's formats: an .npz with labels, or the .npy and index that `embed --out` writes.
import { existsSync, statSync } from 'node:fs';
import { fromFloat16Bits, InputError, memo, readJson, rowsOf, type Vector } from '@fewfold/core';
import { type ArraySplit, readArrays, reading } from '../arrays/array-layout.js';
import { readArrayHeader, sizeOf } from '../arrays/npy.js';
import type { StoredArray } from '../arrays/npz.js';
import { readPart } from '../images/image-source.js';
import { fieldsOf, type SplitName, splitNamed } from '../names.js';
import { checkCount, classesOf, numbered, type Row, rowsOfTable, type Table } from './row.js';

const KEYS = ['features', 'feature', 'feats', 'embeddings', 'embedding', 'x', 'data'];
const MOST_HEADER_BYTES = 4096;
/** An array is read a block at a time, so that only its float32 values stay in memory. */
const BLOCK_BYTES = 2 ** 24;

const AS_FLOATS: Record<string, (buffer: ArrayBuffer) => Float32Array> = {
  '<f4': (buffer) => new Float32Array(buffer),
  '<f8': (buffer) => new Float32Array(new Float64Array(buffer)),
  '<f2': (buffer) => new Float32Array(new Uint16Array(buffer)).map(fromFloat16Bits),
  '|i1': (buffer) => new Float32Array(new Int8Array(buffer)),
  '|u1': (buffer) => new Float32Array(new Uint8Array(buffer)),
};

/** `named` is the split that the file's name stands for. */
export function readNpz(path: string, named?: SplitName): ArraySplit[] {
  let taken = 0;
  return readArrays({ kind: 'file', name: path, path }, path, path, {
    keys: KEYS,
    rowsOf(array, _, split) {
      const table = tableOf(array);
      const rows = rowsOfTable(table, path, numbered(split ?? named, table.vectors.length), taken);
      taken += rows.length;
      return rows;
    },
  });
}

export function indexOf(path: string): string {
  return path.replace(/\.npy$/i, '.index.json');
}

/** The rows keep the names of their images, so a run draws the very episodes that the images would give. */
export function readNpy(path: string): ArraySplit[] {
  const index = indexOf(path);
  if (!existsSync(index)) {
    throw new InputError(
      `${path} has no labels, because there is no ${index}. Save both with numpy.savez(FILE, features=…, labels=…).`,
    );
  }
  const { version, rows: listed } = fieldsOf(readJson(index, 'index'));
  if (version !== 1 || !Array.isArray(listed))
    throw new InputError(`${index} is not an index of version 1, as "fewfold embed --out" writes it.`);
  const entries = listed.map(fieldsOf);
  return reading(path, () => {
    const size = statSync(path).size;
    const table = tableOf({ read: () => readPart(path, 0, size), place: { path, offset: 0, size } });
    if (entries.length !== table.vectors.length)
      throw new InputError(
        `it has ${table.vectors.length} rows, and ${index} lists ${entries.length}. Write both again.`,
      );
    const byNumber = numbered(undefined, entries.length);
    const bySplit = new Map<SplitName | undefined, Row[]>();
    for (const row of rowsOfTable(table, path, (i) => String(entries[i].file ?? byNumber(i)))) {
      const given = String(entries[row.offset].split ?? '').trim();
      const split = splitNamed(given);
      if (given && !split)
        throw new InputError(`row ${row.offset} has the split "${given}". Use train, val or test.`);
      memo(bySplit, split, () => []).push(row);
    }
    const [stray] = (bySplit.size > 1 && bySplit.get(undefined)) || [];
    if (stray) throw new InputError(`row ${stray.offset} has no split, and others have one. Give it one.`);
    return [...bySplit].map(([split, rows]) => ({
      split,
      location: path,
      classes: classesOf(
        rows,
        rows.map(({ offset }) => entries[offset].class),
      ),
    }));
  });
}

function tableOf({ read, place }: StoredArray): Table {
  const bytes = place ? readPart(place.path, place.offset, MOST_HEADER_BYTES) : read();
  if (/'descr': *'\|O'/.test(new TextDecoder().decode(bytes.subarray(0, 128))))
    throw new InputError(
      'it holds Python objects, as ragged rows do. Give every row one length, and save numpy.stack of them.',
    );
  const { type, shape: whole, itemBytes, start } = readArrayHeader(bytes);
  const [count, ...shape] = whole;
  const [cols, asFloats] = [sizeOf(shape), AS_FLOATS[type]];
  if (!asFloats) throw new InputError(`its values are of the type ${type}. Save them as float32.`);
  if (shape.length === 0 || cols === 0)
    throw new InputError(`it has the shape (${whole.join(', ')}). Features are (rows, values).`);
  checkCount(count);
  const rowBytes = cols * itemBytes;
  if (start + count * rowBytes > (place?.size ?? bytes.length))
    throw new InputError('it is cut short. Save it again.');

  const step = Math.ceil(BLOCK_BYTES / rowBytes);
  const vectors: Vector[] = [];
  for (let first = 0; first < count; first += step) {
    const [at, rows] = [start + first * rowBytes, Math.min(step, count - first)];
    const block = place
      ? readPart(place.path, place.offset + at, rows * rowBytes)
      : bytes.subarray(at, at + rows * rowBytes);
    // The copy is aligned, which a place in a zip need not be.
    for (const vector of rowsOf({ rows, cols, data: asFloats(new Uint8Array(block).buffer) }))
      vectors.push(vector);
  }
  return { vectors, shape };
}
