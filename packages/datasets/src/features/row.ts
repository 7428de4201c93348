import { InputError, type Vector } from '@fewfold/core';
import type { Example } from '../examples.js';
import { paddedRow, toNfc } from '../names.js';

/** One stored embedding. It stands where an image would, and its values are the content that is hashed. */
export class Row {
  readonly kind = 'bytes';

  constructor(
    readonly name: string,
    readonly path: string,
    /** Its place among the rows of its file. */
    readonly offset: number,
    readonly vector: Vector,
    readonly shape: readonly number[],
  ) {}

  /** Made when it is asked for, since a view for each row would add half to the rows' own memory. */
  get bytes(): Uint8Array {
    return new Uint8Array(this.vector.buffer, this.vector.byteOffset, this.vector.byteLength);
  }
}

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
    return new Row(`${split}/${paddedRow(row, vectors.length)}`, path, row, vector, shape);
  });
}

export function exampleOf(image: Row, label: unknown, row: number): Example {
  const isScalar = ['string', 'number', 'bigint', 'boolean'].includes(typeof label);
  if (!isScalar || label === '' || Number.isNaN(label))
    throw new InputError(`row ${row} has no class. Give it a number or a text.`);
  return { image, label: toNfc(String(label)) };
}
