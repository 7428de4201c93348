// Finds the files that list a split, such as train.csv.
import { decodeText, InputError } from '@fewfold/core';
import { type ImageSource, readBytes, reasonOf } from '../image-source.js';
import { readCsvLayout } from './csv-layout.js';
import { type Classes, type Folder, placesIn, type TextFile } from './folder.js';
import { isSplitList, readEasySet, readSplitList } from './list-layouts.js';
import { splitNamed } from './names.js';

interface IndexKind {
  readonly ending: string;
  /** Notes and other tools' files go by the same names. */
  recognises(file: TextFile, root: Folder): boolean;
  read(file: TextFile, root: Folder): Classes | Promise<Classes>;
}

/** Where a dataset has several kinds, the first is read. */
export const INDEX_KINDS: readonly IndexKind[] = [
  { ending: '.csv', recognises: () => true, read: readCsvLayout },
  { ending: '.tsv', recognises: () => true, read: readCsvLayout },
  { ending: '.json', recognises: ({ text }) => /class_(names|roots)/.test(text), read: readEasySet },
  { ending: '.txt', recognises: isSplitList, read: readSplitList },
];

/** Looks at the root, then in `splits/` and the folders of that. */
export function indexFiles(root: Folder) {
  const below = placesIn({ path: '', folder: root })
    .filter(({ path }) => path.toLowerCase() === 'splits')
    .flatMap((splits) => [splits, ...placesIn(splits)].map(({ folder }) => folder));
  for (const folders of [[root], below]) {
    for (const kind of INDEX_KINDS) {
      const found = folders.flatMap((folder) => filesOfKind(folder, kind));
      if (found.some((file) => kind.recognises(file, root))) return found;
    }
  }
  return [];
}

function filesOfKind(folder: Folder, kind: IndexKind) {
  return [...folder.files].flatMap(([name, source]) => {
    const split = name.toLowerCase().endsWith(kind.ending) && splitNamed(name.slice(0, -kind.ending.length));
    return split ? { ...readIndexFile(`${folder.location}/${name}`, source), split, kind } : [];
  });
}

export function readIndexFile(location: string, source: ImageSource): TextFile {
  try {
    return { location, text: decodeText(readBytes(source)) };
  } catch (cause) {
    throw new InputError(`cannot read ${location}: ${reasonOf(cause)}`, { cause });
  }
}
