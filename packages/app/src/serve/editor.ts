// The server's changes to a classifier's classes. A bundle keeps no photos, so an example is known by what it does keep.
import {
  ConflictError,
  type EditedFile,
  type ImageRef,
  InputError,
  type Reporter,
  rowsOf,
} from '@fewfold/core';
import { imageFromBytes } from '@fewfold/datasets';
import type { Editor, Uploads } from '@fewfold/serve';
import { bundleBytes, keepPhotos } from '../bundle/bundle-file.js';
import { contentsOf } from '../bundle/contents.js';
import type { Change } from '../bundle/load-bundle.js';
import { recalibratedAfterEdit } from '../classifier/recalibrate.js';
import { classKey } from '../classifier/support.js';
import type { Parts, SupportClassifier } from '../classifier/support-classifier.js';
import { imagesIn } from '../workspace/data.js';

/** As a share of an embedding's length. It leaves room for another batch size or processor to round differently. */
const ROUNDING = 1e-3;

/** It keeps a classifier equal to its file: nobody sees a change before it is saved. */
export async function openEditor(
  file: EditedFile,
  { hasPhotos, calibration }: Parts,
  inTurn: (change: Change) => Promise<void>,
  reporter: Reporter,
): Promise<Editor> {
  if (hasPhotos) {
    reporter.warn(
      `${file.path} has format 1, and an edit saves it in a later one, without its original photos. ` +
        'A copy will be kept beside it first.',
    );
  }
  await file.tidy();

  const save: Change = async (next) => {
    const bytes = bundleBytes(await contentsOf(next));
    if (hasPhotos) await keepPhotos(file.path, reporter);
    await file.save(bytes).catch((error) => {
      if (error instanceof ConflictError) error.message += ' Start the server again to edit the new one.';
      throw error;
    });
    return next;
  };
  const edit = (change: Change): Promise<void> =>
    inTurn(async (current) => {
      const next = await change(current);
      if (next === current) return current;
      return save(await recalibratedAfterEdit(next, calibration.threshold?.keep, reporter));
    });
  return {
    addClass: (name, uploads) => edit((current) => addClass(current, name, refsOf(uploads))),
    addExamples: (name, uploads) => edit((current) => addExamples(current, name, refsOf(uploads))),
    removeExamples: (name, uploads) => edit((current) => removeExamples(current, name, refsOf(uploads))),
    removeClass: (name) => edit((current) => current.without(name)),
    renameClass: (name, to) =>
      inTurn(async (current) => {
        const images = current.imagesOf(name);
        checkUnused(current, to, name);
        return save(await current.replacing(name, [{ name: to, images }]));
      }),
  };
}

function refsOf({ images, files }: Uploads): ImageRef[] {
  return images.map((bytes, i) => imageFromBytes(bytes, files?.[i]));
}

async function addClass(current: SupportClassifier, name: string, images: readonly ImageRef[]) {
  checkUnused(current, name);
  const grown = await current.with(name, images);
  return grown.replacing(name, [{ name, images: distinct(images, await samenessIn(grown)) }]);
}

/** It gives `current` back where the class has them all. */
async function addExamples(current: SupportClassifier, name: string, images: readonly ImageRef[]) {
  const own = current.imagesOf(name);
  const isSame = await samenessIn(await current.withExamples(name, images));
  const fresh = distinct(images, isSame).filter((image) => !own.some((other) => isSame(image, other)));
  return fresh.length > 0 ? current.withExamples(name, fresh) : current;
}

async function removeExamples(current: SupportClassifier, name: string, images: readonly ImageRef[]) {
  const own = current.imagesOf(name);
  const isSame = await samenessIn(await current.withExamples(name, images));
  if (!images.every((image) => own.some((other) => isSame(image, other))))
    throw new InputError(`nothing was changed: an image that was sent is not an example of "${name}".`);
  const rest = own.filter((other) => !images.some((image) => isSame(image, other)));
  if (rest.length === 0)
    throw new InputError(`"${name}" would have no example left. Remove the class instead.`);
  return current.replacing(name, [{ name, images: rest }]);
}

function checkUnused({ names }: SupportClassifier, name: string, except?: string): void {
  const twin = names.find((each) => each !== except && classKey(each) === classKey(name));
  if (twin)
    throw new InputError(`there is a class "${twin}" already. Add examples to it, or choose another name.`);
}

type Sameness = (a: ImageRef, b: ImageRef) => boolean;

/** Whether a bundle would store the same for two of its support images. */
async function samenessIn(classifier: SupportClassifier): Promise<Sameness> {
  const { embeddings, pixels } = (await contentsOf(classifier)).support;
  const tables = [...embeddings.map(({ values }) => rowsOf(values)), ...pixels.map(({ images }) => images)];
  const places = new Map(imagesIn(classifier.classes).map((image, i) => [image, i]));
  return (a, b) =>
    tables.length > 0 &&
    tables.every((rows) => isClose(rows[places.get(a) as number], rows[places.get(b) as number]));
}

function isClose(a: ArrayLike<number>, b: ArrayLike<number>): boolean {
  let [gap, length] = [0, 0];
  for (let i = 0; i < a.length; i++) {
    gap += (a[i] - b[i]) ** 2;
    length += a[i] ** 2;
  }
  return gap <= ROUNDING ** 2 * length;
}

function distinct(images: readonly ImageRef[], isSame: Sameness): ImageRef[] {
  return images.filter((image, i) => !images.slice(0, i).some((earlier) => isSame(image, earlier)));
}
