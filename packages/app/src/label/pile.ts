import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { createRandom, type ImageRef, InputError, listSome } from '@fewfold/core';
import { imageFromFile, listImages, sourceOf } from '@fewfold/datasets';
import { classKey } from '../classifier/support.js';
import type { Workspace } from '../workspace/workspace.js';
import { type Answer, Assessment, type Photo } from './assessment.js';
import { pointsOf } from './points.js';
import { Questions } from './questions.js';
import { cellFor, isSkipped, placeOf, type Row } from './table.js';

/** The photos of a folder, as one label table knows them. */
export class Pile {
  readonly questions: Questions;
  readonly #byPlace: ReadonlyMap<string, Photo>;

  /** `photos` is in random order. */
  constructor(
    readonly table: string,
    readonly photos: readonly Photo[],
    outside: readonly Photo[],
    readonly damaged: readonly string[],
  ) {
    this.questions = new Questions(photos);
    this.#byPlace = new Map([...outside, ...photos].map((photo) => [placeOf(table, photo.file), photo]));
  }

  /** The photo of the pile that a cell of the table names. */
  photoAt(file: string): Photo | undefined {
    const photo = this.#byPlace.get(placeOf(this.table, file));
    return photo?.isInPile ? photo : undefined;
  }

  /** What these rows say of the pile. The photos that they name or skip count as asked from then on. */
  assess(rows: readonly Row[]): Assessment {
    const answers = new Map<Photo, Answer>();
    const settled = new Set<Photo>();
    for (const row of rows) {
      const photo = this.#byPlace.get(placeOf(this.table, row.file));
      if (photo && (row.label || isSkipped(row))) settled.add(photo);
      if (photo && row.label)
        answers.set(photo, { photo, label: row.label, isRandom: row.how.toLowerCase() === 'random' });
    }
    const unnamed = this.photos.filter((photo) => !settled.has(photo));
    this.questions.markAsked([...settled]);
    return new Assessment([...answers.values()], unnamed);
  }
}

interface Sources {
  readonly pile: string;
  readonly labels: string;
  readonly encoder?: string;
}

/** Embeds the folder's photos, and those elsewhere that the rows name. */
export async function openPile(
  workspace: Workspace,
  { pile, labels, encoder }: Sources,
  rows: readonly Row[],
): Promise<Pile> {
  const { warn } = workspace.reporter;
  if (statSync(pile, { throwIfNoEntry: false })?.isFile())
    throw new InputError(
      `${pile} is a file, and a pile is a folder of photos. If it is an archive, unpack it first.`,
    );
  const own = await listImages([pile], warn);
  if (own.map(sourceOf).some(({ kind, whole }) => kind !== 'file' || whole))
    throw new InputError(
      `${pile} has annotations with boxes, and only whole photos can be named. Move those out of it.`,
    );
  const pathOf = (image: ImageRef) => resolve(sourceOf(image).name);
  const places = new Set(own.map((image) => pathOf(image).normalize()));
  const others = rows.filter(({ file }) => file && !places.has(placeOf(labels, file)));
  const isThere = ({ file }: Row) => existsSync(placeOf(labels, file));
  const gone = others.flatMap((row) => (isThere(row) ? [] : row.file));
  if (gone.length > 0) {
    warn(
      `${labels} lists photos that are not there: ${listSome(gone, 3)}. Their rows are kept, and not used. ` +
        "Paths start from the table's folder.",
    );
  }
  warnOfSpellings(rows, labels, warn);
  const named = others.filter((row) => row.label && isThere(row)).map(({ file }) => placeOf(labels, file));
  const outside = [...new Set(named)].map(imageFromFile);

  const { points, damaged } = await pointsOf(workspace, [...own, ...outside], encoder);
  const photosOf = (images: readonly ImageRef[], isInPile: boolean): Photo[] =>
    images.flatMap((image) => {
      const point = points.get(image);
      return point ? { image, point, file: cellFor(labels, pathOf(image)), isInPile } : [];
    });
  const photos = createRandom(workspace.fitSeed, 'pile/sample').shuffle(photosOf(own, true));
  if (photos.length === 0) throw new InputError(`no photo in ${pile} can be read.`);
  return new Pile(labels, photos, photosOf(outside, false), [...damaged.values()]);
}

function warnOfSpellings(rows: readonly Row[], table: string, warn: (message: string) => void): void {
  const names = [...new Set(rows.map(({ label }) => label))];
  const byKey = new Map(names.map((name) => [classKey(name), name]));
  for (const name of names) {
    const twin = byKey.get(classKey(name));
    if (twin !== name)
      warn(`${table} has the classes "${name}" and "${twin}". If they are one, rename either to the other.`);
  }
}
