// The server's changes to a classifier's classes. A bundle keeps no photos, so an example is known by what it does keep.
import { type ImageRef, InputError, rowsOf, unknownName } from '@fewfold/core';
import { contentsOf } from '../bundle/contents.js';
import { classKey } from '../classifier/support.js';
import { SupportClassifier } from '../classifier/support-classifier.js';
import { imagesIn } from '../workspace/data.js';

/** As a share of an embedding's length. It leaves room for another batch size or processor to round differently. */
const ROUNDING = 1e-3;

export async function addClass(
  current: SupportClassifier,
  name: string,
  images: readonly ImageRef[],
): Promise<SupportClassifier> {
  checkUnused(current, name);
  const grown = await current.with(name, images);
  const isSame = await samenessIn(grown);
  return withImages(grown, name, distinct(images, isSame));
}

/** It gives `current` back where the class has them all. */
export async function addExamples(
  current: SupportClassifier,
  name: string,
  images: readonly ImageRef[],
): Promise<SupportClassifier> {
  const own = imagesOf(current, name);
  const isSame = await samenessIn(await current.withExamples(name, images));
  const fresh = distinct(images, isSame).filter((image) => !own.some((other) => isSame(image, other)));
  return fresh.length > 0 ? current.withExamples(name, fresh) : current;
}

export async function removeExamples(
  current: SupportClassifier,
  name: string,
  images: readonly ImageRef[],
): Promise<SupportClassifier> {
  const own = imagesOf(current, name);
  const isSame = await samenessIn(await current.withExamples(name, images));
  if (!images.every((image) => own.some((other) => isSame(image, other))))
    throw new InputError(`nothing was changed: an image that was sent is not an example of "${name}".`);
  const rest = own.filter((other) => !images.some((image) => isSame(image, other)));
  if (rest.length === 0)
    throw new InputError(`"${name}" would have no example left. Remove the class instead.`);
  return withImages(current, name, rest);
}

export function renameClass(
  current: SupportClassifier,
  name: string,
  to: string,
): Promise<SupportClassifier> {
  const images = imagesOf(current, name);
  checkUnused(current, to, name);
  const classes = current.classes.map((each) => (each.name === name ? { name: to, images } : each));
  return SupportClassifier.adapt(current.parts, classes);
}

function checkUnused({ classes }: SupportClassifier, name: string, except?: string): void {
  const twin = classes.find((each) => each.name !== except && classKey(each.name) === classKey(name));
  if (twin)
    throw new InputError(
      `there is a class "${twin.name}" already. Add examples to it, or choose another name.`,
    );
}

function imagesOf({ classes }: SupportClassifier, name: string): readonly ImageRef[] {
  const names = classes.map((each) => each.name);
  if (!names.includes(name)) throw new InputError(unknownName('class', name, names));
  return classes[names.indexOf(name)].images;
}

function withImages({ parts, classes }: SupportClassifier, name: string, images: readonly ImageRef[]) {
  return SupportClassifier.adapt(
    parts,
    classes.map((each) => (each.name === name ? { name, images } : each)),
  );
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
