import { inspect } from 'node:util';
import { type ImageRef, InputError, type Reporter } from '@fewfold/core';
import { imageFromBytes, imageFromFile, readSource, sourceOf } from '@fewfold/datasets';
import type { Calibration } from '@fewfold/select';
import pLimit from 'p-limit';
import { classifyEach } from '../classifier/each.js';
import { recalibrated } from '../classifier/recalibrate.js';
import type { Classification, Rejection, SupportClassifier } from '../classifier/support-classifier.js';
import { optionsChecker } from '../options/check-options.js';
import { RUN, type RunOptions } from '../options/common.js';
import { keepPhotos, writeBundle } from './bundle-file.js';
import { contentsOf } from './contents.js';
import { classifierFromBundle } from './source.js';

const checkOptions = optionsChecker<RunOptions>('loadBundle', RUN);

/** The bytes of an image file, or its path. */
export type Image = Uint8Array | string;

/** Images are read, decoded and embedded on worker threads, so it never blocks the event loop for long. */
export interface Classifier {
  readonly classes: readonly string[];
  /** It stays as it is when the classes change, until `recalibrate`. */
  readonly calibration: Calibration;
  /** Whether an image's answer depends on the others that are given with it. */
  readonly transductive: boolean;
  classify(image: Image, options?: Rejection): Promise<Classification>;
  /** Several at once. A scorer with batch statistics needs them so, since it answers a lone image badly. */
  classify(images: readonly Image[], options?: Rejection): Promise<Classification[]>;
  /** As `classify`, but a bad image gives an error in its own place, and the others are answered. */
  classifyEach(
    images: readonly Image[],
    options?: Rejection,
  ): Promise<(Classification | { readonly error: Error })[]>;
  /** Only the new images are embedded. Calls under way finish with the classes that they began with. */
  addClass(name: string, images: readonly Image[]): Promise<void>;
  addExamples(name: string, images: readonly Image[]): Promise<void>;
  removeClass(name: string): Promise<void>;
  /** Fits the probabilities' scale and the thresholds anew, on folds of the present classes. */
  recalibrate(options?: Pick<Rejection, 'keep'>): Promise<void>;
  /** Writes a bundle with the present classes. */
  save(path: string): Promise<void>;
  /** Waits for the calls under way, and frees the models. Later calls are refused. */
  close(): Promise<void>;
}

/** Opens a bundle from its path or its bytes. It needs no dataset, configuration or cache. */
export async function loadBundle(
  source: string | URL | Uint8Array,
  given: RunOptions = {},
): Promise<Classifier> {
  const options = checkOptions(given);
  return openClassifier(await classifierFromBundle(source, options), options.reporter).classifier;
}

export type Change = (current: SupportClassifier) => Promise<SupportClassifier>;

/** The public face of a classifier, and the way to change what is behind it. */
export function openClassifier(
  current: SupportClassifier,
  reporter: Reporter,
): { classifier: Classifier; inTurn(change: Change): Promise<void> } {
  const { warn } = reporter;
  const oneAtATime = pLimit(1);
  let closing: Promise<void> | undefined;
  const underWay = new Set<Promise<unknown>>();

  const whileOpen = async <T>(work: () => Promise<T>): Promise<T> => {
    if (closing) throw new InputError('the classifier is closed. Load the bundle again.');
    const call = work();
    underWay.add(call);
    return call.finally(() => underWay.delete(call));
  };
  const apply = async (change: Change) => {
    current = await change(current);
  };
  /** Changes take turns, and one that fails leaves the classifier as it was. */
  const inTurn = (change: Change) => whileOpen(() => oneAtATime(apply, change));
  /** The options that a method takes. The first release let `classify` have anything, so the rest are only warned of. */
  const optionsOf = (method: string, given: unknown = {}, keys = ['reject', 'keep']): Rejection => {
    const isObject = typeof given === 'object' && given !== null;
    if (!isObject && method !== 'classify')
      throw new InputError(`${method} takes options, as in { keep: 0.9 }, not ${inspect(given)}.`);
    if (!isObject) warn(`${inspect(given)} has no effect on ${method}. Give options, as in { keep: 0.9 }.`);
    const entries = isObject ? Object.entries(given) : [];
    for (const [key] of entries)
      if (!keys.includes(key)) warn(`the option "${key}" has no effect on ${method}.`);
    return Object.fromEntries(entries.filter(([key]) => keys.includes(key)));
  };
  const classify = (images: Image | readonly Image[], given?: Rejection) =>
    whileOpen(async () => {
      const answers = await current.classify([images].flat().map(refOf), optionsOf('classify', given));
      return Array.isArray(images) ? answers : answers[0];
    });

  const classifier: Classifier = {
    get classes() {
      return current.names;
    },
    get calibration() {
      return current.parts.calibration;
    },
    transductive: current.parts.scorer.model.traits?.transductive ?? false,
    classify: classify as Classifier['classify'],
    classifyEach: (images, given) =>
      whileOpen(async () => {
        const rejection = optionsOf('classifyEach', given);
        if (!Array.isArray(images)) throw new InputError('classifyEach takes a list of images.');
        current.threshold(rejection);
        const answers = await classifyEach(current, images.filter(isImage).map(refOf), rejection);
        return images.map((image) => (isImage(image) && answers.shift()) || { error: noImage() });
      }),
    async addClass(name, images) {
      const own = copiesOf(images);
      return inTurn(() => current.with(name, own));
    },
    async addExamples(name, images) {
      const own = copiesOf(images);
      return inTurn(() => current.withExamples(name, own));
    },
    removeClass: (name) => inTurn(() => current.without(name)),
    recalibrate: (given) =>
      inTurn(() => recalibrated(current, optionsOf('recalibrate', given, ['keep']).keep)),
    save: (path) =>
      inTurn(async () => {
        const contents = await contentsOf(current);
        if (current.parts.hasPhotos) await keepPhotos(path, reporter);
        writeBundle(path, contents);
        return current;
      }),
    close() {
      closing ??= Promise.allSettled(underWay).then(() => current.parts.models.release());
      return closing;
    },
  };
  return { classifier, inTurn };
}

/** The caller may change a buffer, or remove a file, while the classifier still needs it. */
function copiesOf(images: readonly Image[]): ImageRef[] {
  const sources = [images].flat().map(refOf).map(sourceOf);
  return sources.map((each) => imageFromBytes(new Uint8Array(readSource(each)), each.name));
}

function refOf(image: Image): ImageRef {
  if (!isImage(image)) throw noImage();
  return typeof image === 'string' ? imageFromFile(image) : imageFromBytes(image);
}

function isImage(image: unknown): boolean {
  return typeof image === 'string' || image instanceof Uint8Array;
}

function noImage(): InputError {
  return new InputError('an image must be a Buffer, a Uint8Array or a path.');
}
