// A Parquet file as a table. Hugging Face's shards hold the images too, and keep the names of classes in their metadata.
import { type CsvRow, InputError } from '@fewfold/core';
import { type FileMetaData, parquetReadObjects, parquetSchema } from 'hyparquet';
import { type ImageSource, reasonOf } from '../images/image-source.js';
import { LIMITS } from '../limits.js';
import { fieldsOf, paddedRow } from '../names.js';
import { openParquet, pagesIn } from '../parquet.js';
import type { Table } from './table-columns.js';
import { cellOf } from './table-rows.js';

const UNLABELLED = '-1';

interface ParquetTable {
  readonly table: Table;
  /** The images that the file holds itself, by the names that stand for them in the table. */
  readonly images: ReadonlyMap<string, ImageSource>;
  /** How many rows were left out for having no class. */
  readonly unlabelled: number;
}

export async function readParquetTable(
  { source, path, location }: { source: ImageSource; path: string; location: string },
  needsClasses: boolean,
): Promise<ParquetTable> {
  try {
    const opened = await openParquet(source);
    const { metadata } = opened;
    const count = checkSize(metadata);
    const columns = parquetSchema(metadata)
      .children.map(({ element }) => element.name)
      .filter((name) => !name.startsWith('__index_level_'));
    const names = classNamesIn(metadata, columns);
    const images = new Map<string, ImageSource>();
    const rows: CsvRow[] = [];
    let [row, unlabelled, imageColumn] = [0, 0, -1];
    // A group of rows at a time, so that only the images stay in memory.
    for (const group of metadata.row_groups) {
      for (const { meta_data: column } of group.columns)
        if (column) for await (const _ of pagesIn(opened.file, column)); // checks their headers
      const range = { rowStart: row, rowEnd: row + Number(group.num_rows) };
      for (const record of await parquetReadObjects({ ...opened, ...range, columns, utf8: false })) {
        const name = `${path}/${paddedRow(row++, count)}`;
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
        if (isUnlabelled && needsClasses && images.has(name)) unlabelled++;
        else
          rows.push({
            number: row,
            cells: cells.map((cell, i) => (cell && names[i]?.[Number(cell)]) || cell),
          });
      }
    }
    if (row !== count) throw new Error(`it should have ${count} rows, and has ${row}`);
    // Other columns may name files too, such as the one from which the image was once read.
    const header = columns.map((name, i) =>
      i === imageColumn ? 'filename' : imageColumn >= 0 && /^file_?name$/i.test(name) ? '' : name,
    );
    return { table: { location, header, rows }, images, unlabelled };
  } catch (cause) {
    const advice = cause instanceof InputError ? '' : ' Download or save it again.';
    throw new InputError(`cannot read ${location}: ${reasonOf(cause)}${advice}`, { cause });
  }
}

function checkSize({ num_rows: rows, row_groups: groups }: FileMetaData): number {
  const bytes = groups.reduce((sum, group) => sum + Number(group.total_byte_size), 0);
  if (rows <= LIMITS.files && bytes <= LIMITS.arrayBytes) return Number(rows);
  throw new InputError(
    `it holds more than the limit of ${LIMITS.files} rows or 2 GiB. Divide it into shards.`,
  );
}

/** For each column that is a `ClassLabel`, the names of its numbers. */
function classNamesIn(metadata: FileMetaData, columns: readonly string[]): (string[] | undefined)[] {
  const stored = metadata.key_value_metadata?.find(({ key }) => key === 'huggingface')?.value;
  const features = fieldsOf(JSON.parse(stored ?? '{}')?.info?.features);
  return columns.map((column) => {
    const { names } = fieldsOf(features[column.trim().toLowerCase()]);
    return Array.isArray(names) ? names.map(cellOf) : undefined;
  });
}
