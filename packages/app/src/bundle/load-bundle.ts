import { type Calibration, type ImageRef, InputError } from '@fewfold/core';
import { imageFromBytes, imageFromFile, readSource, sourceOf } from '@fewfold/vision';
import { classifierFromBundle } from '../classifier/from-bundle.js';
import type { Classification, Rejection, SupportClassifier } from '../classifier/support-classifier.js';
import { optionsChecker } from '../options/check-options.js';
import { RUN, type RunOptions } from '../options/common.js';
import { writeBundle } from './bundle-file.js';
import { contentsOf } from './contents.js';

const checkOptions = optionsChecker<RunOptions>('loadBundle', RUN);

/** The bytes of an image file, or its path. */
export type Image = Uint8Array | string;

/** `classify` reads, decodes and embeds on worker threads, so it never blocks the event loop for long. */
export interface Classifier {
  readonly classes: readonly string[];
  /** It was fitted for the classes that the bundle was made with, and is kept when they change. */
  readonly calibration: Calibration;
  classify(image: Image, options?: Rejection): Promise<Classification>;
  /** Several at once. A scorer with batch statistics needs them so, since it answers a lone image badly. */
  classify(images: readonly Image[], options?: Rejection): Promise<Classification[]>;
  /** Only the new images are embedded. Calls under way finish with the classes that they began with. */
  addClass(name: string, images: readonly Image[]): Promise<void>;
  removeClass(name: string): Promise<void>;
  /** Writes a bundle with the present classes. */
  save(path: string): Promise<void>;
}

/** Opens a bundle from its path or its bytes. It needs no dataset, configuration or cache. */
export async function loadBundle(
  source: string | URL | Uint8Array,
  given: RunOptions = {},
): Promise<Classifier> {
  const options = checkOptions(given);
  let current = await classifierFromBundle(source, options);
  let changes: Promise<unknown> = Promise.resolve();
  /** Changes take turns, and one that fails leaves the classifier as it was. */
  const inTurn = (change: () => Promise<SupportClassifier>): Promise<void> => {
    const done = changes.then(change).then((next) => {
      current = next;
    });
    changes = done.catch(() => {});
    return done;
  };
  const classify = async (images: Image | readonly Image[], { reject, keep, ...others }: Rejection = {}) => {
    for (const key of Object.keys(others))
      options.reporter.warn(`the option "${key}" has no effect on classify.`);
    const answers = await current.classify([images].flat().map(refOf), { reject, keep });
    return Array.isArray(images) ? answers : answers[0];
  };
  return {
    get classes() {
      return current.classes.map(({ name }) => name);
    },
    calibration: current.parts.calibration,
    classify: classify as Classifier['classify'],
    async addClass(name, images) {
      const own = [images].flat().map(refOf).map(sourceOf);
      const refs = own.map((each) => imageFromBytes(new Uint8Array(readSource(each)), each.name));
      return inTurn(() => current.with(name, refs));
    },
    removeClass: (name) => inTurn(() => current.without(name)),
    async save(path) {
      await changes;
      writeBundle(path, await contentsOf(current));
    },
  };
}

function refOf(image: Image): ImageRef {
  if (typeof image === 'string') return imageFromFile(image);
  if (image instanceof Uint8Array) return imageFromBytes(image);
  throw new InputError('an image must be a Buffer, a Uint8Array or a path.');
}
