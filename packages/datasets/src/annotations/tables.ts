// Tables that are looked for anywhere in a dataset: those with boxes, and those in Parquet.
import { csvHeaders } from '@fewfold/core';
import type { Annotation } from '../annotation.js';
import { joinPath } from '../names.js';
import { cornerColumns } from '../tables/box-columns.js';
import { finderOf } from '../tables/image-finder.js';
import { tablesIn } from '../tables/label-tables.js';
import {
  annotationsIn,
  type ImageTable,
  imageTable,
  labelledIn,
  noClassesIn,
  openTable,
} from '../tables/table-layout.js';
import { type AnnotationFile, type Format, findImage, type Reading } from './format.js';

/** Enough for a title and a header. */
const HEAD_LENGTH = 2 ** 12;

export const boxTable: Format = {
  ending: /\.[ct]sv$/i,
  recognises: ({ text }) =>
    csvHeaders(text().slice(0, HEAD_LENGTH)).some(({ cells }) => cornerColumns(cells).length > 0),
  read: (file, reading) => rowsOf(openTable(file, reading.root), file, reading),
};

export const parquet: Format = {
  ending: /\.parquet(\.\w+)?$/i,
  // Beside other labels, a Parquet file is more likely to hold embeddings.
  recognises: ({ within }, { root }) =>
    !root.hasClassFolders() &&
    ![root, within.folder].some((folder) => folder.hasImages() && tablesIn(folder).length > 0),
  async read(file, reading) {
    const { readParquetTable } = await import('../tables/parquet-table.js');
    const table = await readParquetTable(file, reading.needsClasses, reading.warn);
    return table.rows.length > 0 ? rowsOf(imageTable(table, reading.root), file, reading) : [];
  },
};

function rowsOf(
  table: ImageTable | undefined,
  file: AnnotationFile,
  { root, warn, needsClasses }: Reading,
): Annotation[] {
  // Looks beside the table first, as for any table, and then in the rest of the dataset.
  const find: ImageTable['find'] = (cell, label, split) => {
    const near = finderOf(file.within.folder).find(cell, label, split);
    if (near.length > 0)
      return near.map((image) => ({ ...image, name: joinPath(file.within.path, image.name) }));
    return [findImage(cell, file, root) ?? []].flat();
  };
  const read = needsClasses ? labelledIn : annotationsIn;
  const annotations = table && read({ ...table, find }, warn, file.split);
  if (annotations) return annotations;
  throw noClassesIn(file, root);
}
