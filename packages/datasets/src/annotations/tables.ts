// Tables that are looked for anywhere in a dataset: those with boxes, and those in Parquet.
import { csvHeaders } from '@fewfold/core';
import type { Example } from '../examples.js';
import { hasClassFolders, hasImages } from '../folder.js';
import type { ImageSource } from '../images/image-source.js';
import { joinPath } from '../names.js';
import { cornerColumns } from '../tables/box-columns.js';
import { finderOf, type ImageFinder } from '../tables/image-finder.js';
import { hasLabelTable } from '../tables/label-tables.js';
import { type ImageTable, imageTable, noClassesIn } from '../tables/table-layout.js';
import { parseTable } from '../tables/table-rows.js';
import { type AnnotationFile, type Format, findImage, type Reading } from './format.js';

/** Enough for a title and a header. */
const HEAD_LENGTH = 2 ** 12;

export const boxTable: Format = {
  ending: /\.[ct]sv$/i,
  recognises: ({ text }) =>
    csvHeaders(text().slice(0, HEAD_LENGTH)).some(({ cells }) => cornerColumns(cells).length > 0),
  read(file, reading) {
    const finder = finderFor(file, reading);
    const table = parseTable({ ...file, text: file.text() }, (cell) => finder.matches(cell).length > 0);
    return examplesIn(table && imageTable(table, finder), file, reading);
  },
};

export const parquet: Format = {
  ending: /\.parquet(\.\w+)?$/i,
  // Beside other labels, a Parquet file is more likely to hold embeddings.
  recognises: ({ within }, { root }) =>
    !hasClassFolders(root) &&
    ![root, within.folder].some((folder) => hasImages(folder) && hasLabelTable(folder)),
  async read(file, reading) {
    const { readParquetTable } = await import('../tables/parquet-table.js');
    const { table, images, unlabelled } = await readParquetTable(file, reading.needsClasses);
    if (unlabelled > 0)
      reading.warn(`left out the rows of ${file.location} that are unlabelled: ${unlabelled}.`);
    const outside = finderFor(file, reading);
    const inside = (cell: string) => (images.has(cell) ? [images.get(cell) as ImageSource] : undefined);
    const finder: ImageFinder = {
      matches: (cell) => inside(cell) ?? outside.matches(cell),
      find: (cell, ...rest) => inside(cell) ?? outside.find(cell, ...rest),
    };
    return table.rows.length > 0 ? examplesIn(imageTable(table, finder), file, reading) : [];
  },
};

/** Looks beside the table first, as for any table, and then in the rest of the dataset. */
function finderFor(file: AnnotationFile, { root }: Reading): ImageFinder {
  const { path, folder } = file.within;
  return {
    matches: finderOf(root).matches,
    find(cell, label, split) {
      const near = finderOf(folder).find(cell, label, split);
      if (near.length > 0) return near.map((image) => ({ ...image, name: joinPath(path, image.name) }));
      return [findImage(cell, file, root) ?? []].flat();
    },
  };
}

function examplesIn(table: ImageTable | undefined, file: AnnotationFile, reading: Reading): Example[] {
  const examples = reading.needsClasses
    ? table?.examples(reading.warn, file.split)
    : table?.images(reading.warn, file.split);
  if (examples) return examples;
  throw noClassesIn(file.location, reading.root);
}
