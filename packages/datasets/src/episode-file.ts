// Frozen episodes, as P>M>F (Hu et al., 2022) stores them: lists of paths, of which the outer index is the class.
import { posix } from 'node:path';
import {
  type Episode,
  type ImageRef,
  InputError,
  once,
  readJson,
  reworded,
  writeAtomically,
} from '@fewfold/core';
import type { Dataset } from './dataset.js';
import { sourceOf } from './images/image-ref.js';
import { fieldsOf } from './names.js';

const VERSION = 1;

/** Reads what `writeEpisodes` wrote, or P>M>F's bare list of episodes. */
export function readEpisodes(path: string, dataset: Dataset): Episode[] {
  const classNames = once(() => classNamesOf(dataset));
  const nameOf = (images: readonly ImageRef[]) =>
    classNames().get(images[0]) ?? posix.dirname(sourceOf(images[0]).name);
  return entriesOf(readJson(path, 'episode file'), path).map((entry, i) =>
    reworded(
      () => parseEpisode(entry, dataset, nameOf),
      (fault) => `episode ${i + 1} of ${path}: ${fault}`,
    ),
  );
}

/** One episode a line. */
export function writeEpisodes(path: string, episodes: Iterable<Episode>): void {
  const names = (classes: Episode['support']) =>
    classes.map((images) => images.map((ref) => sourceOf(ref).name));
  const lines = Array.from(episodes, ({ classes, support, queries }, i) =>
    Buffer.from(
      `${i === 0 ? '' : ','}\n${JSON.stringify({ classes, Support: names(support), Query: names(queries) })}`,
    ),
  );
  writeAtomically(
    path,
    Buffer.concat([Buffer.from(`{"version": ${VERSION}, "episodes": [`), ...lines, Buffer.from('\n]}\n')]),
  );
}

function entriesOf(document: unknown, path: string): unknown[] {
  const { version, episodes } = fieldsOf(
    Array.isArray(document) ? { version: VERSION, episodes: document } : document,
  );
  if (typeof version === 'number' && version > VERSION) {
    throw new InputError(
      `the episode file ${path} has format version ${version}, and this release reads up to ${VERSION}. Upgrade fewfold.`,
    );
  }
  if (version !== VERSION || !Array.isArray(episodes)) {
    throw new InputError(
      `${path} is not an episode file. It must be a list of {"Support": […], "Query": […]}, ` +
        `or {"version": ${VERSION}, "episodes": […]}.`,
    );
  }
  if (episodes.length === 0) throw new InputError(`the episode file ${path} holds no episodes.`);
  return episodes;
}

function parseEpisode(
  entry: unknown,
  dataset: Dataset,
  nameOf: (images: readonly ImageRef[]) => string,
): Episode {
  const fields = fieldsOf(entry);
  const [support, queries] = ['Support', 'Query'].map((key) => {
    const paths = fields[key.toLowerCase()];
    if (!Array.isArray(paths) || !paths.every(isTextList)) {
      throw new InputError(`"${key}" must hold one list of image paths for each class.`);
    }
    return paths.map((list) => list.map((path) => dataset.image(path)));
  });
  if (queries.length !== support.length) {
    throw new InputError(
      `"Support" has ${support.length} classes, but "Query" has ${queries.length}. Give both one list for each class.`,
    );
  }
  const empty = support.findIndex((images) => images.length === 0);
  if (empty >= 0) throw new InputError(`class ${empty + 1} has no support image.`);
  if (queries.every((images) => images.length === 0)) throw new InputError('it has no queries.');
  const classes = fields.classes ?? support.map(nameOf);
  if (!isTextList(classes) || classes.length !== support.length) {
    throw new InputError(
      `"classes" must hold ${support.length} names, one for each class. Mend it or leave it out.`,
    );
  }
  return { classes, support, queries };
}

function classNamesOf({ train, val, test, unsplit }: Dataset): Map<ImageRef, string> {
  const classes = [train, val, test, unsplit].flatMap((split) => split ?? []);
  return new Map(classes.flatMap(({ name, images }) => images.map((image) => [image, name] as const)));
}

function isTextList(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === 'string');
}
