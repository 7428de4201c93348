// Finds the annotation files of a dataset, in whichever format they are, and joins their examples into splits.
import { groupBy, InputError, listSome, memo } from '@fewfold/core';
import { type Annotation, examplesOf } from '../annotation.js';
import { type Example, inSplit } from '../examples.js';
import type { Warn } from '../folder.js';
import { warnOfOverruled } from '../left-out.js';
import { splitOfPath } from '../names.js';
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

interface Annotated extends AnnotationFile {
  readonly annotations: readonly Annotation[];
}

/** Empty where there are no annotations, or where class folders hold mostly other images. */
export async function readAnnotations(reading: Reading): Promise<Annotated[]> {
  for (const format of FORMATS) {
    const found: Annotated[] = [];
    for (const file of filesOf(format, reading)) {
      const annotations = await format.read(file, reading);
      if (annotations.length > 0) found.push({ ...file, annotations });
    }
    if (found.length === 0) continue;
    if (!reading.named && yieldsToFolders(found, reading)) return [];
    if (!format.perImage) refuseRivals(found);
    return found;
  }
  return [];
}

export function examplesOfFiles(found: readonly Annotated[], warn: Warn): Example[] {
  // Beside `test.json`, a file that is named for no split holds the images to train on.
  const splits = groupBy(found, ({ split }) => split ?? 'train');
  return [...splits].flatMap(([split, files]) => {
    const annotations = files.flatMap((file) => file.annotations);
    return inSplit(splits.size > 1 ? split : undefined, examplesOf(annotations, warn));
  });
}

function* filesOf(format: Format, reading: Reading): Generator<AnnotationFile> {
  const { root, named } = reading;
  const recognises = (file: AnnotationFile) => unlessFaulty(() => format.recognises(file, reading));
  for (const within of root.walk()) {
    const files = within.folder
      .filesLike(format.ending, within.path)
      .filter(({ path }) => !named || `${path}/`.startsWith(`${named}/`))
      .map((file) => ({ ...file, split: splitOfPath(format.perImage ? within.path : file.path) }));
    if (!files.slice(0, MOST_SAMPLED).some(recognises)) continue;
    yield* format.perImage ? files : files.filter(recognises);
  }
}

/** Someone who has sorted images into class folders may have left some annotations among them. */
function yieldsToFolders(found: readonly Annotated[], { root, warn }: Reading): boolean {
  if (!root.hasClassFolders()) return false;
  const annotations = found.flatMap((file) => file.annotations);
  const locations = found.map(({ location }) => location);
  if (!annotations.some(({ corners }) => corners)) {
    warnOfOverruled(found[0], warn);
    return true;
  }
  const covered = new Set(annotations.flatMap(({ image }) => image?.name ?? [])).size;
  const { length } = root.imagesBelow();
  if (covered >= length / 2) return false;
  warn(
    `the boxes of ${listSome(locations, 1)} are not used, because only ${covered} of the ` +
      `${length} images have any. To use them, move the other images away.`,
  );
  return true;
}

/** Two exports of one project, or COCO's `instances` beside its `person_keypoints`. */
function refuseRivals(found: readonly Annotated[]): void {
  const owners = new Map<string, string>();
  for (const { location, split = 'train', annotations } of found) {
    for (const { name } of annotations.flatMap(({ image }) => image ?? [])) {
      const owner = memo(owners, `${split}/${name}`, () => location);
      if (owner !== location)
        throw new InputError(`both ${owner} and ${location} label ${name}. Name one of them as the dataset.`);
    }
  }
}
