import { InputError, type Vector } from '@fewfold/core';
import type { Example } from '../examples.js';
import type { ImageSource } from '../images/image-source.js';
import { paddedRow, toNfc } from '../names.js';

/** One stored embedding. It stands where an image would, and its values are the content that is hashed. */
export type Row = ImageSource & { readonly vector: Vector; readonly shape: readonly number[] };

/**
 * `shape` is that of one row. Names hold no file's name, so that saved episodes also fit another model's features of
 * the same data.
 */
export function rowsOfVectors(vectors: Vector[], shape: number[], path: string, split = 'row'): Row[] {
  if (vectors.length === 0) throw new InputError('it has no rows.');
  return vectors.map((vector, row) => {
    for (let i = 0; i < vector.length; i++) {
      if (Number.isFinite(vector[i])) continue;
      throw new InputError(
        `row ${row} has ${vector[i]} in column ${i}, counting from 0. Mend that row or leave it out.`,
      );
    }
    const name = `${split}/${paddedRow(row, vectors.length)}`;
    const bytes = new Uint8Array(vector.buffer, vector.byteOffset, vector.byteLength);
    return { kind: 'bytes', name, bytes, path, offset: row, vector, shape };
  });
}

export function exampleOf(image: Row, label: unknown, row: number): Example {
  const isScalar = ['string', 'number', 'bigint', 'boolean'].includes(typeof label);
  if (!isScalar || label === '' || Number.isNaN(label))
    throw new InputError(`row ${row} has no class. Give it a number or a text.`);
  return { image, label: toNfc(String(label)) };
}
