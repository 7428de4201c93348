import { type Calibration, type ImageRef, InputError } from '@fewfold/core';
import { imageFromBytes, imageFromFile, readSource, sourceOf } from '@fewfold/vision';
import { checkOptions } from './check-options.js';
import { readBundle, writeBundle } from './classify/bundle-file.js';
import { freeze } from './classify/freeze.js';
import { type ClassifierOptions, classifierFromWorkspace } from './classify/from-workspace.js';
import type { Classification, Reject, SupportClassifier } from './classify/support-classifier.js';
import { thaw } from './classify/thaw.js';
import { checkOutputs } from './output-paths.js';
import type { RunOptions } from './workspace/options.js';
import { openWorkspace } from './workspace/workspace.js';

export interface BundleOptions extends ClassifierOptions {
  /** The file to write. */
  readonly out: string;
}

export interface BundleResult {
  readonly version: 1;
  readonly out: string;
  readonly bytes: number;
  readonly scorer: string;
  /** The rule of an ensemble. */
  readonly fusion?: string;
  readonly classes: readonly string[];
  readonly calibration: Calibration;
  /** Third-party plug-ins, which must be passed to whoever opens the bundle. */
  readonly plugins: readonly string[];
  readonly warnings: readonly string[];
}

/** Writes a classifier as one file, with its models, its fitted state and its support images. */
export async function bundle(options: BundleOptions): Promise<BundleResult> {
  checkOptions(options, 'support', 'out');
  const workspace = await openWorkspace(options);
  checkOutputs({ '--out': options.out }, [...workspace.inputs, options.support]);
  const classifier = await classifierFromWorkspace(workspace, options, true);
  const contents = await freeze(classifier);
  const { name, fusion } = classifier.parts.scorer;
  return {
    version: 1,
    out: options.out,
    bytes: writeBundle(options.out, contents),
    scorer: name,
    ...(fusion && { fusion: fusion.name }),
    classes: contents.classes.map((each) => each.name),
    calibration: contents.calibration,
    plugins: contents.plugins.map((each) => each.name),
    warnings: workspace.reporter.warnings,
  };
}

/** The bytes of an image file, or its path. */
export type Image = Uint8Array | string;

/** Images are decoded and embedded on worker threads, so no call blocks the event loop for long. */
export interface Classifier {
  readonly classes: readonly string[];
  /** It was fitted for the classes that the bundle was made with, and is kept when they change. */
  readonly calibration: Calibration;
  classify(image: Image, options?: { readonly reject?: Reject }): Promise<Classification>;
  /** Several at once. A scorer with batch statistics needs them so, since it answers a lone image badly. */
  classify(images: readonly Image[], options?: { readonly reject?: Reject }): Promise<Classification[]>;
  /** Only the new images are embedded. Calls under way finish with the classes that they began with. */
  addClass(name: string, images: readonly Image[]): Promise<void>;
  removeClass(name: string): Promise<void>;
  /** Writes a bundle with the present classes. */
  save(path: string): Promise<void>;
}

/** Opens a bundle from its path or its bytes. It needs no dataset, configuration or cache. */
export async function loadBundle(
  source: string | URL | Uint8Array,
  options: RunOptions = {},
): Promise<Classifier> {
  checkOptions(options);
  let current = await thaw(await readBundle(source), options);
  let changes: Promise<unknown> = Promise.resolve();
  /** Changes take turns, and one that fails leaves the classifier as it was. */
  const inTurn = (change: () => Promise<SupportClassifier>): Promise<void> => {
    const done = changes.then(change).then((next) => {
      current = next;
    });
    changes = done.catch(() => {});
    return done;
  };
  const classify = async (images: Image | readonly Image[], { reject }: { reject?: Reject } = {}) => {
    const answers = await current.classify([images].flat().map(refOf), reject);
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
      writeBundle(path, await freeze(current));
    },
  };
}

function refOf(image: Image): ImageRef {
  if (typeof image === 'string') return imageFromFile(image);
  if (image instanceof Uint8Array) return imageFromBytes(image);
  throw new InputError('an image must be a Buffer, a Uint8Array or a path.');
}
