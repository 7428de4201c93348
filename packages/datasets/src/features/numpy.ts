// Features in NumPy's formats: an .npz with labels, or the .npy and index that `embed --out` writes.
import { existsSync, statSync } from 'node:fs';
import { groupBy, InputError, readJson, rowsOf, sizeOfShape, type Vector } from '@fewfold/core';
import { type ArraySplit, readArrays } from '../arrays/array-layout.js';
import { inRowOrder, numberReader } from '../arrays/npy.js';
import { openArray, type StoredArray } from '../arrays/npz.js';
import { reading, readPart } from '../images/image-source.js';
import { fieldsOf, type SplitName, splitNamed } from '../names.js';
import { checkCount, classesOf, numbered, rowsOfTable, type Table } from './row.js';

const KEYS = ['features', 'feature', 'feats', 'embeddings', 'embedding', 'x', 'data'];
/** An array is read a block at a time, so that only its float32 values stay in memory. */
const BLOCK_BYTES = 2 ** 24;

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
    const table = tableOf({
      read: () => inRowOrder(readPart(path, 0, size)),
      place: { path, offset: 0, size },
    });
    if (entries.length !== table.vectors.length)
      throw new InputError(
        `it has ${table.vectors.length} rows, and ${index} lists ${entries.length}. Write both again.`,
      );
    const byNumber = numbered(undefined, entries.length);
    const all = rowsOfTable(table, path, (i) => String(entries[i].file ?? byNumber(i)));
    const bySplit = groupBy(all, (_, row) => {
      const given = String(entries[row].split ?? '').trim();
      const split = splitNamed(given);
      if (given && !split)
        throw new InputError(`row ${row} has the split "${given}". Use train, val or test.`);
      return split;
    });
    const [stray] = (bySplit.size > 1 && bySplit.get(undefined)) || [];
    if (stray) throw new InputError(`row ${stray.offset} has no split, and others have one. Give it one.`);
    return [...bySplit].map(([split, rows]) => ({
      split,
      location: path,
      classes: classesOf(rows, (row) => entries[row].class),
    }));
  });
}

function tableOf(array: StoredArray): Table {
  const header = openArray(array);
  const { type, shape: whole, itemBytes, start, slice } = header;
  const [count, ...shape] = whole;
  const cols = sizeOfShape(shape);
  if (shape.length === 0 || cols === 0)
    throw new InputError(`it has the shape (${whole.join(', ')}). Features are (rows, values).`);
  checkCount(count);
  const step = Math.ceil(BLOCK_BYTES / (cols * itemBytes));
  const vectors: Vector[] = [];
  for (let first = 0; first < count; first += step) {
    const rows = Math.min(step, count - first);
    const block = slice(start + first * cols * itemBytes, rows * cols * itemBytes);
    const data = new Float32Array(rows * cols);
    if (type === '<f4') new Uint8Array(data.buffer).set(block);
    else {
      const valueAt = numberReader(block, { ...header, shape: [rows, cols], start: 0 });
      for (let i = 0; i < data.length; i++) data[i] = valueAt(i);
    }
    for (const vector of rowsOf({ rows, cols, data })) vectors.push(vector);
  }
  return { vectors, shape };
}
