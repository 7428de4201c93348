import { groupBy, InputError, type Vector } from '@fewfold/core';
import type { Classes } from '../folder.js';
import { LIMITS } from '../limits.js';
import { paddedRow, toNfc } from '../names.js';

/** One stored embedding. It stands where an image would, and its values are the content that is hashed. */
export class Row {
  constructor(
    readonly name: string,
    readonly path: string,
    /** Its place among the rows of its file. */
    readonly offset: number,
    readonly vector: Vector,
    readonly shape: readonly number[],
  ) {}

  get kind(): 'bytes' {
    return 'bytes';
  }

  get bytes(): Uint8Array {
    return new Uint8Array(this.vector.buffer, this.vector.byteOffset, this.vector.byteLength);
  }
}

export interface Table {
  readonly vectors: readonly Vector[];
  /** Of one row. */
  readonly shape: readonly number[];
}

/** Names hold no file's name, so that saved episodes also fit another model's features of the same data. */
export function numbered(split: string | undefined, count: number): (row: number) => string {
  return (row) => `${split ?? 'row'}/${paddedRow(row, count)}`;
}

export function rowsOfTable(
  { vectors, shape }: Table,
  path: string,
  nameOf: (row: number) => string,
  first = 0,
): Row[] {
  return vectors.map((vector, row) => {
    for (let i = 0; i < vector.length; i++) {
      if (Number.isFinite(vector[i])) continue;
      throw new InputError(
        `row ${row} has ${vector[i]} in column ${i}, counting from 0. Mend that row or leave it out.`,
      );
    }
    return new Row(nameOf(row), path, first + row, vector, shape);
  });
}

export function classesOf(rows: readonly Row[], labelAt: (offset: number) => unknown): Classes {
  return groupBy(rows, ({ offset }) => {
    const label = labelAt(offset);
    const isScalar = ['string', 'number', 'bigint', 'boolean'].includes(typeof label);
    if (!isScalar || label === '' || Number.isNaN(label))
      throw new InputError(`row ${offset} has no class. Give it a number or a text.`);
    return toNfc(String(label));
  });
}

export function checkCount(rows: number): void {
  if (rows === 0) throw new InputError('it has no rows.');
  if (rows > LIMITS.files) throw new InputError(`it has ${rows} rows, and the limit is ${LIMITS.files}.`);
}
