// A Parquet file as a table. Hugging Face's shards hold the images too, and keep the names of classes in their metadata.
import { type CsvRow, InputError } from '@fewfold/core';
import { parquetReadObjects } from 'hyparquet';
import type { DataFile, Warn } from '../folder.js';
import type { ImageSource } from '../images/image-source.js';
import { LIMITS } from '../limits.js';
import { fieldsOf, paddedRow } from '../names.js';
import { type Parquet, pagesIn, withParquet } from '../parquet.js';
import type { Table } from './table-columns.js';
import { cellOf } from './table-rows.js';

const UNLABELLED = '-1';

export function readParquetTable(file: DataFile, needsClasses: boolean, warn: Warn): Promise<Table> {
  return withParquet(file.source, file.location, async (parquet) => {
    const { columns, count } = parquet;
    const names = classNamesIn(parquet);
    const images = new Map<string, ImageSource>();
    const rows: CsvRow[] = [];
    let [row, imageColumn] = [0, -1];
    for await (const record of recordsIn(parquet)) {
      const name = `${file.path}/${paddedRow(row++, count)}`;
      const cells = columns.map((column, i) => {
        const value = record[column];
        const bytes = value instanceof Uint8Array ? value : value?.bytes;
        if (!(bytes instanceof Uint8Array)) return cellOf(value?.path ?? value);
        if (images.has(name)) return ''; // a mask or a second view
        // A copy, because a view would take the whole page with it to a worker thread.
        images.set(name, { kind: 'bytes', name, bytes: new Uint8Array(bytes) });
        imageColumn = i;
        return name;
      });
      const isUnlabelled = cells.some(
        (cell, i) => cell === UNLABELLED && (names[i] || /^labels?$/i.test(columns[i])),
      );
      if (isUnlabelled && needsClasses && images.has(name)) continue;
      const named = cells.map((cell, i) => (cell && names[i]?.[Number(cell)]) || cell);
      rows.push({ number: row, cells: named });
    }
    if (row !== count) throw new Error(`it should have ${count} rows, and has ${row}`);
    if (rows.length < count)
      warn(`left out the rows of ${file.location} that are unlabelled: ${count - rows.length}.`);
    const header = columns.map((name, i) => {
      if (i === imageColumn) return 'filename';
      // Other columns may name files too, such as the one from which the image was once read.
      return imageColumn >= 0 && /^file_?name$/i.test(name) ? '' : name;
    });
    return { location: file.location, header, rows, images };
  });
}

/** A group of rows at a time, so that only the images stay in memory. */
async function* recordsIn(parquet: Parquet) {
  const groups = parquet.metadata.row_groups;
  const bytes = groups.reduce((sum, group) => sum + Number(group.total_byte_size), 0);
  if (bytes > LIMITS.arrayBytes)
    throw new InputError('it holds more than the limit of 2 GiB. Divide it into shards.');
  let rowStart = 0;
  for (const group of groups) {
    for (const { meta_data: column } of group.columns)
      if (column) for await (const _ of pagesIn(parquet.file, column)); // checks their headers
    const rowEnd = rowStart + Number(group.num_rows);
    yield* await parquetReadObjects({ ...parquet, rowStart, rowEnd, utf8: false });
    rowStart = rowEnd;
  }
}

/** For each column that is a `ClassLabel`, the names of its numbers. */
function classNamesIn({ metadata, columns }: Parquet): (string[] | undefined)[] {
  const stored = metadata.key_value_metadata?.find(({ key }) => key === 'huggingface')?.value;
  const features = fieldsOf(JSON.parse(stored ?? '{}')?.info?.features);
  return columns.map((column) => {
    const { names } = fieldsOf(features[column.trim().toLowerCase()]);
    return Array.isArray(names) ? names.map(cellOf) : undefined;
  });
}
