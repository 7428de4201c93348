// Opens a Parquet file. The libraries take a while to load, so import this only once there is one to read.
import { statSync } from 'node:fs';
import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import { InputError } from '@fewfold/core';
import type { AsyncBuffer, ColumnMetaData, Compressors } from 'hyparquet';
import { parquetMetadataAsync, parquetSchema } from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import { compressors as portable } from 'hyparquet-compressors';
import { type ImageSource, readBytes } from './images/image-source.js';
import { checkCount } from './limits.js';
import { readPart, reasonOf } from './read-file.js';

const MOST_HEADER_BYTES = 2 ** 16;

/** Node's own are faster, where it has them. */
const compressors: Compressors = {
  ...portable,
  GZIP: (bytes, length) => gunzipSync(bytes, { maxOutputLength: length + 1 }),
  BROTLI: (bytes, length) => brotliDecompressSync(bytes, { maxOutputLength: length + 1 }),
};

export type Parquet = Awaited<ReturnType<typeof openParquet>>;

/** Whatever goes wrong in `work`, the error names the file. */
export async function withParquet<T>(
  source: ImageSource,
  location: string,
  work: (parquet: Parquet) => Promise<T>,
): Promise<T> {
  try {
    return await work(await openParquet(source));
  } catch (cause) {
    const advice = cause instanceof InputError ? '' : ' Download or save it again.';
    throw new InputError(`cannot read ${location}: ${reasonOf(cause)}${advice}`, { cause });
  }
}

async function openParquet(source: ImageSource) {
  const file = source.kind === 'file' ? onDisk(source.path) : new Uint8Array(readBytes(source)).buffer;
  const metadata = await parquetMetadataAsync(file);
  const count = Number(metadata.num_rows);
  checkCount(count, 'rows');
  const names = parquetSchema(metadata).children.map(({ element }) => element.name);
  const columns = names.filter((name) => !name.startsWith('__index_level_'));
  return { file, metadata, compressors, columns, count };
}

/** Like an `ArrayBuffer`, it gives less for a range past its end. hyparquet would leave a failed read unhandled. */
function onDisk(path: string): AsyncBuffer {
  const { size } = statSync(path);
  return {
    byteLength: size,
    slice(start, end = size) {
      const [from, to] = [start, end].map((at) => Math.min(size, Math.max(0, at || 0)));
      return new Uint8Array(readPart(path, from, Math.max(0, to - from))).buffer;
    },
  };
}

/** The pages of a column, still compressed. hyparquet trusts a page's header, and a damaged one can make it spin. */
export async function* pagesIn(file: AsyncBuffer, column: ColumnMetaData) {
  const start = Number(column.dictionary_page_offset || column.data_page_offset);
  const end = start + Number(column.total_compressed_size);
  const readerOf = async (from: number, to: number) => ({
    view: new DataView(await file.slice(from, to)),
    offset: 0,
  });
  const isWithin = (most: number | bigint, ...counts: number[]) =>
    counts.every((count) => count >= 0 && count <= most);
  for (let at = start; at < end; ) {
    const head = await readerOf(at, Math.min(end, at + MOST_HEADER_BYTES));
    const header = parquetHeader(head);
    const { compressed_page_size: size, data_page_header_v2: second } = header;
    const values = (second ?? header.data_page_header ?? header.dictionary_page_header)?.num_values ?? 0;
    const from = at + head.offset;
    const isSound =
      isWithin(end - from, size) &&
      isWithin(column.total_uncompressed_size, header.uncompressed_page_size) &&
      (header.type === 'DICTIONARY_PAGE'
        ? isWithin(header.uncompressed_page_size, values)
        : isWithin(column.num_values, values)) &&
      (!second || isWithin(size, second.definition_levels_byte_length, second.repetition_levels_byte_length));
    if (!isSound) throw new InputError(`it is damaged at byte ${at}. Download or save it again.`);
    yield { header, read: () => readerOf(from, from + size) };
    at = from + size;
  }
}
