// What to tell someone whose classes could not be found, or were perhaps found in the wrong place.
import { posix } from 'node:path';
import { groupBy, InputError, listSome } from '@fewfold/core';
import type { Example } from './examples.js';
import type { Folder, Warn } from './folder.js';
import { splitNamed } from './names.js';
import { proposePattern } from './pattern.js';

const LABEL_FILE = /\.(csv|tsv|jsonl?|xml|parquet|xlsx?|ods)$/i;
const PERSON = /^(patient|subject|participant|donor|case)[-_ ]?\d+$/i;

export function noClasses(root: Folder): InputError {
  return new InputError(
    `${root.location} holds images but no classes. Put the images of each class in a folder of their own, ` +
      `or add a labels.csv with the columns "filename,label". ${hintOf(root) ?? ''}`.trim(),
  );
}

/** A sentence on what else in the folder may hold the classes. */
export function hintOf(root: Folder): string | undefined {
  const paths = root.imagesBelow().map(({ name }) => name);
  const inTrain = paths.flatMap((path) => {
    const [top, ...rest] = path.split('/');
    return splitNamed(top) === 'train' ? rest.join('/') : [];
  });
  const template = proposePattern(inTrain.length > 0 ? inTrain : paths);
  if (template) return `The classes seem to be in the file names. If so, add --pattern "${template}".`;
  const file = root.filesBelow(LABEL_FILE).at(0)?.name;
  if (file === undefined) return undefined;
  if (/\.(xlsx?|ods)$/i.test(file)) return `If ${file} holds the classes, save it as CSV.`;
  if (/\.(xml|json)$/i.test(file))
    return `${file} has no labels in a form that is read. Export them as COCO JSON.`;
  return `No row of ${file} pairs one of them with a class.`;
}

/** `CLASS/PATIENT/image` looks just like classes within classes, except that the inner names recur. */
export function warnOfSubfolders(examples: readonly Example[], root: Folder, warn: Warn): void {
  const names = new Set(examples.map(({ label }) => label));
  const nested = [...names].filter((name) => name.includes('/'));
  const byInner = groupBy(nested, (name) => posix.basename(name));
  // Each alphabet of Omniglot has a `character01`, and those are classes.
  const [, suspects] =
    [...byInner].find(
      ([inner, all]) => PERSON.test(inner) || (all.length > 1 && !/^character\d+$/.test(inner)),
    ) ?? [];
  if (!suspects) return;
  const between = '*/'.repeat(suspects[0].split('/').length - 2);
  warn(
    `each inner folder of ${root.location} counts as a class of its own, such as ${listSome(suspects, 2)}. ` +
      `If those are patients or other groups within a class, add --pattern "{label}/{group}/${between}*".`,
  );
}
