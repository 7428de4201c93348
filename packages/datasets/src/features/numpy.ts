// Features in NumPy's formats: an .npz with labels, or the .npy and index that `embed --out` writes.
import { existsSync, statSync } from 'node:fs';
import { groupBy, InputError, readJson, rowsOf, sizeOfShape, type Vector } from '@fewfold/core';
import { arraySets, withLabels } from '../arrays/array-layout.js';
import { inRowOrder, numberReader } from '../arrays/npy.js';
import { type NpyFile, openArray } from '../arrays/npz.js';
import type { ReadPart } from '../examples.js';
import { fileSource } from '../images/image-source.js';
import { checkCount } from '../limits.js';
import { type Fields, fieldsOf, type SplitName, splitNamed } from '../names.js';
import { reading, readPart } from '../read-file.js';
import { exampleOf, Row, rowsOfVectors } from './row.js';

const KEYS = ['features', 'feature', 'feats', 'embeddings', 'embedding', 'x', 'data'];
/** An array is read a block at a time, so that only its float32 values stay in memory. */
const BLOCK_BYTES = 2 ** 24;

/** `named` is the split that the file's name stands for. */
export function readNpz(path: string, named?: SplitName): ReadPart[] {
  return arraySets(fileSource(path), path, KEYS).map((set) => {
    const split = set.split ?? named;
    const { location } = set.rows;
    const rows = reading(location, () => rowsOfArray(set.rows, path, split));
    return { split, location, examples: withLabels(rows, set, 'rows') };
  });
}

export function indexOf(path: string): string {
  return path.replace(/\.npy$/i, '.index.json');
}

/** The rows keep the names of their images, so a run draws the very episodes that the images would give. */
export function readNpy(path: string, named?: SplitName): ReadPart[] {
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
    const { size } = statSync(path);
    const read = () => inRowOrder(readPart(path, 0, size));
    const rows = rowsOfArray({ read, place: { path, offset: 0, size } }, path);
    if (entries.length !== rows.length)
      throw new InputError(
        `it has ${rows.length} rows, and ${index} lists ${entries.length}. Write both again.`,
      );
    const splits = splitsOf(entries);
    const all = rows.map((row, i) => {
      const name = String(entries[i].file ?? row.name);
      return exampleOf(new Row(name, row.path, i, row.vector, row.shape), entries[i].class, i);
    });
    const bySplit = groupBy(all, (_, i) => splits[i] ?? named);
    return Array.from(bySplit, ([split, examples]) => ({ split, location: path, examples }));
  });
}

function splitsOf(entries: Fields[]): (SplitName | undefined)[] {
  const given = entries.map(({ split }) => String(split ?? '').trim());
  const splits = given.map(splitNamed);
  const odd = splits.indexOf(undefined);
  if (odd < 0 || !given.some(Boolean)) return splits;
  const fault = given[odd] ? `the split "${given[odd]}"` : 'no split, and others have one';
  throw new InputError(`row ${odd} has ${fault}. Use train, val or test.`);
}

function rowsOfArray(array: NpyFile, path: string, split?: SplitName): Row[] {
  const header = openArray(array);
  const { type, shape: whole, itemBytes, start, slice } = header;
  const [count, ...shape] = whole;
  const cols = sizeOfShape(shape);
  if (shape.length === 0 || cols === 0)
    throw new InputError(`it has the shape (${whole.join(', ')}). Features are (rows, values).`);
  checkCount(count, 'rows');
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
  return rowsOfVectors(vectors, shape, path, split);
}
