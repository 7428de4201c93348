// Finds the annotation files of a dataset, in whichever format they are, and joins their examples into splits.
import { groupBy, InputError, listSome, memo, once } from '@fewfold/core';
import { classesOfExamples, type Example } from '../examples.js';
import {
  type Folder,
  hasClassFolders,
  imagesBelow,
  type Layout,
  readTextFile,
  type Warn,
  walk,
} from '../folder.js';
import { joinPath, splitOfPath } from '../names.js';
import { unlessFaulty } from '../tables/table-layout.js';
import { coco } from './coco.js';
import type { AnnotationFile, Format, Reading } from './format.js';
import { labelStudio } from './label-studio.js';
import { boxTable, parquet } from './tables.js';
import { voc } from './voc.js';
import { yolo } from './yolo.js';

/** Where a dataset has several formats, the first is read. */
const FORMATS: readonly Format[] = [coco, labelStudio, voc, boxTable, yolo, parquet];
/** How many files of one folder are looked into. Images with nothing in them have empty files, which may come first. */
const MOST_SAMPLED = 200;

export const isAnnotationFile = (name: string): boolean => FORMATS.some(({ ending }) => ending.test(name));

/** The folder in which the images are, and the file or folder below it that the user named, if not all of it. */
export interface Scope {
  readonly root: Folder;
  readonly named: string;
}

export interface Annotated {
  readonly file: AnnotationFile;
  readonly examples: readonly Example[];
}

/** Empty where there are no annotations, or where class folders hold mostly other images. */
export async function readAnnotations(scope: Scope, warn: Warn, needsClasses: boolean): Promise<Annotated[]> {
  const { root, named } = scope;
  const reading = { root, warn, needsClasses };
  for (const format of FORMATS) {
    const found: Annotated[] = [];
    for (const file of filesOf(format, scope, reading))
      found.push({ file, examples: await format.read(file, reading) });
    const filled = found.filter(({ examples }) => examples.length > 0);
    if (filled.length === 0) continue;
    if (!named && yieldsToFolders(filled, reading)) return [];
    if (!format.perImage) refuseRivals(filled);
    return filled;
  }
  return [];
}

export function layoutOfAnnotations(found: readonly Annotated[], warn: Warn): Layout {
  // Beside `test.json`, a file that is named for no split holds the images to train on.
  const splits = groupBy(found, ({ file }) => file.split ?? 'train');
  const layout: Layout = {};
  for (const [split, files] of splits) {
    const examples = files.flatMap((each) => each.examples);
    layout[splits.size > 1 ? split : 'unsplit'] = classesOfExamples(examples, warn);
  }
  return layout;
}

function* filesOf(format: Format, { root, named }: Scope, reading: Reading): Generator<AnnotationFile> {
  const recognises = (file: AnnotationFile) => unlessFaulty(() => format.recognises(file, reading));
  for (const within of walk({ path: '', folder: root })) {
    const files: AnnotationFile[] = [];
    for (const [name, source] of within.folder.files) {
      const path = format.ending.test(name) && joinPath(within.path, name);
      if (!path || (named && !`${path}/`.startsWith(`${named}/`))) continue;
      const location = `${within.folder.location}/${name}`;
      const split = splitOfPath(format.perImage ? within.path : path);
      const text = once(() => readTextFile(location, source).text);
      files.push({ path, location, source, within, split, text });
    }
    if (!files.slice(0, MOST_SAMPLED).some(recognises)) continue;
    yield* format.perImage ? files : files.filter(recognises);
  }
}

/** Someone who has sorted images into class folders may have left some annotations among them. */
function yieldsToFolders(found: readonly Annotated[], { root, warn }: Reading): boolean {
  if (!hasClassFolders(root)) return false;
  const examples = found.flatMap((each) => each.examples);
  if (!examples.some(({ corners }) => corners)) {
    warn(
      `the folders are taken as the classes, and not ${found[0].file.location}. To use that, name it as the dataset.`,
    );
    return true;
  }
  const covered = new Set(examples.flatMap(({ image }) => image?.name ?? [])).size;
  const { length } = imagesBelow(root);
  if (covered >= length / 2) return false;
  const locations = found.map(({ file }) => file.location);
  warn(
    `the boxes of ${listSome(locations, 1)} are not used, because only ${covered} of the ` +
      `${length} images have any. To use them, move the other images away.`,
  );
  return true;
}

/** Two exports of one project, or COCO's `instances` beside its `person_keypoints`. */
function refuseRivals(found: readonly Annotated[]): void {
  const owners = new Map<string, AnnotationFile>();
  for (const { file, examples } of found) {
    for (const { image } of examples) {
      const owner = image ? memo(owners, `${file.split ?? 'train'}/${image.name}`, () => file) : file;
      if (owner !== file)
        throw new InputError(
          `both ${owner.location} and ${file.location} label ${image?.name}. Name one of them as the dataset.`,
        );
    }
  }
}
