// A row per image: miniImageNet's `filename,label` (Ravi and Larochelle), or EasyFSL's `class_name,image_name`.
import { posix } from 'node:path';
import { type CsvRow, csvHeaders, InputError, listSome, memo, messageOf } from '@fewfold/core';
import type { ImageSource } from '../image-source.js';
import { type Classes, type Folder, placeAt, type TextFile } from './folder.js';
import { cleanPath, joinPath } from './names.js';

/** Headers in lower case and without separators, best first. */
const FILE_COLUMNS = ['filename', 'imagename', 'imagepath', 'filepath', 'path', 'file', 'image'];
const CLASS_COLUMNS = ['classname', 'label', 'class', 'category'];

export function readCsvLayout(file: TextFile, root: Folder): Classes {
  const classes: Classes = new Map();
  const missing: string[] = [];
  const find = imageFinder(root);
  for (const { row, image, label } of readRows(file)) {
    const source = find(cleanPath(image), label);
    if (source) memo(classes, label, () => []).push(source);
    else missing.push(`"${image}" of class "${label}" (row ${row})`);
  }
  if (missing.length > 0) {
    throw new InputError(
      `${file.location} lists images that are not there: ${listSome(missing, 3)}. ` +
        `Put them in images/ or CLASS/ under ${root.location}, or remove the rows.`,
    );
  }
  return classes;
}

function readRows({ location, text }: TextFile) {
  const header = csvHeaders(text).find(({ cells }) => !columnsOf(cells).includes(-1));
  if (!header) {
    throw new InputError(
      `${location} has no header that names an image column and a class column. ` +
        'Start it with "filename,label" or "class_name,image_name".',
    );
  }
  let rows: CsvRow[];
  try {
    rows = header.rows();
  } catch (cause) {
    throw new InputError(`${location}: ${messageOf(cause)}`, { cause });
  }
  const columns = columnsOf(header.cells);
  return rows.flatMap(({ number: row, cells }) => {
    const [image, label] = columns.map((column) => cells[column] ?? '');
    if (image && label) return { row, image, label };
    if (!image && !label) return [];
    throw new InputError(
      `row ${row} of ${location} has no ${image ? 'class' : 'image'}. Fill it in or remove the row.`,
    );
  });
}

/** The places of the image column and the class column, or -1. */
function columnsOf(header: readonly string[]): number[] {
  const cells = header.map((cell) => cell.toLowerCase().replace(/[^a-z0-9]/g, ''));
  return [FILE_COLUMNS, CLASS_COLUMNS].map((names) =>
    cells.indexOf(names.find((name) => cells.includes(name)) ?? '?'),
  );
}

/** Looks under the class's folder first, because two classes may each have a `1.jpg`. */
function imageFinder(root: Folder) {
  const bases = ['', ...[...root.folders.keys()].filter((name) => /^(images?|imgs|data)$/i.test(name))];
  const placesFor = (folder: string, label: string) =>
    [joinPath(cleanPath(label), folder), folder]
      .flatMap((path) => bases.map((base) => joinPath(base, path)))
      .flatMap((path) => placeAt(root, path) ?? []);
  const known = new Map<string, ReturnType<typeof placesFor>>();
  return (image: string, label: string): ImageSource | undefined => {
    const { dir, base } = posix.parse(image);
    for (const { path, folder } of memo(known, `${label}\0${dir}`, () => placesFor(dir, label))) {
      const source = folder.files.get(base);
      if (source) return { ...source, name: joinPath(path, base) };
    }
    return undefined;
  };
}
