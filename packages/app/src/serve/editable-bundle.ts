import { readFile } from 'node:fs/promises';
import { fileFault, InputError, messageOf, type Reporter, sha256 } from '@fewfold/core';
import type { Calibration } from '@fewfold/select';
import type { Editor, Rejection, Served } from '@fewfold/serve';
import { holdsPhotos } from '../bundle/bundle-file.js';
import { type Classifier, loadBundle } from '../bundle/load-bundle.js';
import { classKey } from '../classifier/support.js';
import type { RunOptions } from '../options/common.js';

type Options = RunOptions & { readonly reporter: Reporter };

/** A classifier that is kept equal to its file: a change is saved, or else undone, before anyone sees it. */
export class EditableBundle implements Served, Editor {
  classes: readonly string[];
  #edits: Promise<unknown> = Promise.resolve();
  /** Pending while the classifier is ahead of the file. */
  #saving: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly path: string,
    private readonly options: Options,
    private classifier: Classifier,
    /** Of the file as it was opened or last saved. */
    private digest: string,
  ) {
    this.classes = classifier.classes;
  }

  static async open(path: string, options: Options): Promise<EditableBundle> {
    const classifier = await loadBundle(path, options);
    const file = await readFile(path);
    if (holdsPhotos(file)) {
      options.reporter.warn(
        `${path} has format 1, and an edit saves it in a later one, without its original photos. ` +
          'A copy will be kept beside it first.',
      );
    }
    return new EditableBundle(path, options, classifier, sha256(file));
  }

  get transductive(): boolean {
    return this.classifier.transductive;
  }

  get calibration(): Calibration {
    return this.classifier.calibration;
  }

  async classifyEach(images: readonly Uint8Array[], rejection: Rejection) {
    await this.#saving;
    return this.classifier.classifyEach(images, rejection);
  }

  addClass(name: string, images: readonly Uint8Array[]): Promise<void> {
    return this.#inTurn(() => {
      const twin = this.classes.find((each) => classKey(each) === classKey(name));
      if (twin)
        throw new InputError(
          `there is a class "${twin}" already. Add examples to it, or choose another name.`,
        );
      return this.classifier.addClass(name, images);
    });
  }

  addExamples(name: string, images: readonly Uint8Array[]): Promise<void> {
    return this.#inTurn(() => this.classifier.addExamples(name, images));
  }

  removeClass(name: string): Promise<void> {
    return this.#inTurn(() => this.classifier.removeClass(name));
  }

  async close(): Promise<void> {
    await this.#edits;
    await this.classifier.close();
  }

  #inTurn(change: () => Promise<void>): Promise<void> {
    const done = this.#edits.then(async () => {
      const before = await this.#readUnchanged();
      await change();
      const saved = this.#saveOrUndo(before);
      this.#saving = saved.catch(() => {});
      await saved;
    });
    this.#edits = done.catch(() => {});
    return done;
  }

  /** Someone may have made the bundle again since it was opened, and a save would wipe out their work. */
  async #readUnchanged(): Promise<Buffer> {
    const file = await readFile(this.path).catch((cause) => {
      throw new Error(`nothing was changed: cannot read ${this.path}: ${fileFault(cause)}.`, { cause });
    });
    if (sha256(file) === this.digest) return file;
    throw new Error(
      `nothing was changed: ${this.path} is no longer the file that was opened. Start the server again.`,
    );
  }

  async #saveOrUndo(before: Buffer): Promise<void> {
    try {
      await this.classifier.save(this.path);
    } catch (cause) {
      const ahead = this.classifier;
      this.classifier = await loadBundle(before, this.options);
      await ahead.close();
      throw new Error(`nothing was changed: ${messageOf(cause)}`, { cause });
    }
    this.classes = this.classifier.classes;
    this.digest = sha256(await readFile(this.path));
  }
}
