// A row per image: miniImageNet's `filename,label` (Ravi and Larochelle), or EasyFSL's `class_name,image_name`.
import { posix } from 'node:path';
import { InputError, listSome, memo, messageOf } from '@fewfold/core';
import type { ImageSource } from '../image-source.js';
import { type Classes, type Folder, placeAt, type TextFile } from './folder.js';
import { cleanPath, joinPath, toNfc } from './names.js';

/** Headers in lower case and without separators, best first. */
const FILE_COLUMNS = ['filename', 'imagename', 'imagepath', 'filepath', 'path', 'file', 'image'];
const CLASS_COLUMNS = ['classname', 'label', 'class', 'category'];
const DELIMITERS = [',', ';', '\t', '|'];
const MOST_TITLE_LINES = 50;

export async function readCsvLayout(file: TextFile, root: Folder): Promise<Classes> {
  const classes: Classes = new Map();
  const missing: string[] = [];
  const find = imageFinder(root);
  for (const { row, image, label } of await readRows(file)) {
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

async function readRows({ location, text }: TextFile) {
  const { parse } = await import('csv-parse/sync');
  const lines = text.split(/\r\n?|\n/);
  const header = findHeader(lines);
  if (!header) {
    throw new InputError(
      `${location} has no header that names an image column and a class column. ` +
        'Start it with "filename,label" or "class_name,image_name".',
    );
  }
  let records: string[][];
  try {
    // The title is blanked, not cut, so that rows keep their numbers.
    const table = lines.fill('', 0, header.line + 1).join('\n');
    records = parse(table, {
      delimiter: header.delimiter,
      relax_column_count: true,
      relax_quotes: true,
      trim: true,
    });
  } catch (cause) {
    throw new InputError(`${location} is not valid CSV: ${messageOf(cause)}.`, { cause });
  }
  return records.flatMap((record, i) => {
    const [image, label] = header.columns.map((column) => record[column]?.trim() ?? '');
    if (image && label) return { row: i + 1, image, label: toNfc(label) };
    if (!image && !label) return [];
    throw new InputError(
      `row ${i + 1} of ${location} has no ${image ? 'class' : 'image'}. Fill it in or remove the row.`,
    );
  });
}

function findHeader(lines: string[]) {
  for (const [line, text] of lines.slice(0, MOST_TITLE_LINES).entries()) {
    for (const delimiter of DELIMITERS) {
      const cells = text.split(delimiter).map((cell) => cell.toLowerCase().replace(/[^a-z0-9]/g, ''));
      const columns = [FILE_COLUMNS, CLASS_COLUMNS].map((names) =>
        cells.indexOf(names.find((name) => cells.includes(name)) ?? '?'),
      );
      if (!columns.includes(-1)) return { line, delimiter, columns };
    }
  }
  return undefined;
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
