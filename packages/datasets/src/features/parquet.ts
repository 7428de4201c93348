// Features as EasyFSL stores them: a Parquet file with a list of numbers and a class in each row.
import { InputError, listSome, type Vector } from '@fewfold/core';
import { type DecodedArray, parquetReadObjects } from 'hyparquet';
import { readPage } from 'hyparquet/src/column.js';
import { convert, DEFAULT_PARSERS } from 'hyparquet/src/convert.js';
import { getMaxDefinitionLevel, getMaxRepetitionLevel, getSchemaPath } from 'hyparquet/src/schema.js';
import type { ReadPart } from '../examples.js';
import { fileSource } from '../images/image-source.js';
import { type SplitName, wordsOf } from '../names.js';
import { type Parquet, pagesIn, withParquet } from '../parquet.js';
import { exampleOf, rowsOfVectors } from './row.js';

const VALUE_COLUMNS = ['embedding', 'embeddings', 'features'];
const LABEL_COLUMNS = ['classname', 'label', 'labels', 'class'];

export function readParquet(path: string, split?: SplitName): Promise<ReadPart[]> {
  return withParquet(fileSource(path), path, async (parquet) => {
    const { columns } = parquet;
    const [values, label] = [VALUE_COLUMNS, LABEL_COLUMNS].map((names) =>
      names.flatMap((name) => columns.filter((column) => wordsOf(column).join('') === name)).at(0),
    );
    if (!values || !label)
      throw new InputError(
        `it has the columns ${listSome(columns, 10)}. Name two of them "embedding" and "class_name".`,
      );
    const records = await parquetReadObjects({ ...parquet, columns: [label] });
    const vectors = await listsOf(parquet, values);
    const length = vectors[0]?.length;
    const odd = vectors.findIndex((vector) => vector.length !== length);
    if (odd >= 0)
      throw new InputError(
        `row ${odd} has ${vectors[odd].length} values, and row 0 has ${length}. Give every row one length.`,
      );
    const rows = rowsOfVectors(vectors, [length], path, split);
    const examples = rows.map((row, i) => exampleOf(row, records[i]?.[label], i));
    return [{ split, location: path, examples }];
  });
}

/** A row starts at each repetition level of 0, and may run on into the next page. */
async function listsOf(parquet: Parquet, name: string): Promise<Vector[]> {
  const lists: Vector[] = [];
  for await (const page of pagesOf(parquet, name)) {
    const { data = [], definitionLevels = [], repetitionLevels = [], present } = page;
    const values = data instanceof Float32Array ? data : Float32Array.from(data as number[], Number);
    let start = 0;
    for (let i = 0; i < repetitionLevels.length; i++) {
      const isContinued = repetitionLevels[start] !== 0;
      if (definitionLevels[i] !== present) {
        throw new InputError(
          `row ${lists.length - Number(isContinued)} is empty, or has a null or NaN, counting from 0. Mend that row or leave it out.`,
        );
      }
      if (i + 1 < repetitionLevels.length && repetitionLevels[i + 1] !== 0) continue;
      const piece = values.subarray(start, i + 1);
      lists.push(isContinued ? Float32Array.from([...(lists.pop() ?? []), ...piece]) : piece);
      start = i + 1;
    }
  }
  return lists;
}

/**
 * pandas puts a million rows in one group, and hyparquet's own readers hold a group several times over. So its pages
 * are decoded one at a time, by parts of the library that may change: that is why its version is pinned.
 */
async function* pagesOf({ file, metadata, compressors }: Parquet, name: string) {
  for (const group of metadata.row_groups) {
    const [column, ...others] = group.columns.flatMap(({ meta_data: each }) =>
      each?.path_in_schema[0] === name ? each : [],
    );
    const pathInSchema = column.path_in_schema;
    const schemaPath = getSchemaPath(metadata.schema, pathInSchema);
    if (others.length > 0 || getMaxRepetitionLevel(schemaPath) !== 1 || column.type === 'BYTE_ARRAY')
      throw new InputError(`each cell of "${name}" must be one flat list of numbers.`);
    const { element } = schemaPath[schemaPath.length - 1];
    const decoder = { ...column, pathInSchema, element, schemaPath, compressors, parsers: DEFAULT_PARSERS };
    let dictionary: DecodedArray | undefined;
    for await (const { header, read } of pagesIn(file, column)) {
      const page = readPage(await read(), header, decoder, dictionary, 0);
      if (header.type === 'DICTIONARY_PAGE') dictionary = convert(page.data ?? [], decoder);
      else yield { ...page, present: getMaxDefinitionLevel(schemaPath) };
    }
  }
}
