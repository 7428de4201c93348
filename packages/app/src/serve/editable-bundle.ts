import { ConflictError, EditedFile, type ImageRef, type Reporter } from '@fewfold/core';
import { imageFromBytes } from '@fewfold/datasets';
import type { Editor, Uploads } from '@fewfold/serve';
import { bundleBytes, keepPhotos, readBundleFile } from '../bundle/bundle-file.js';
import { contentsOf } from '../bundle/contents.js';
import { type Change, type Classifier, openClassifier } from '../bundle/load-bundle.js';
import { classifierFromBundle } from '../bundle/source.js';
import { recalibratedAfterEdit } from '../classifier/recalibrate.js';
import type { RunOptions } from '../options/common.js';
import { addClass, addExamples, removeExamples, renameClass } from './edits.js';

/** A classifier that is kept equal to its file: nobody sees a change before it is saved. */
export async function openEditable(
  path: string,
  options: RunOptions & { readonly reporter: Reporter },
): Promise<{ classifier: Classifier; editor: Editor }> {
  const { reporter } = options;
  const file = new EditedFile(path, await readBundleFile(path));
  const opened = await classifierFromBundle(path, options);
  if (opened.parts.hasPhotos) {
    reporter.warn(
      `${path} has format 1, and an edit saves it in a later one, without its original photos. ` +
        'A copy will be kept beside it first.',
    );
  }
  await file.tidy();
  const { classifier, inTurn } = openClassifier(opened, reporter);

  const save: Change = async (next) => {
    const bytes = bundleBytes(await contentsOf(next));
    if (next.parts.hasPhotos) await keepPhotos(path, reporter);
    await file.save(bytes).catch((error) => {
      if (error instanceof ConflictError) error.message += ' Start the server again to edit the new one.';
      throw error;
    });
    return next;
  };
  const keep = opened.parts.calibration.threshold?.keep;
  const edit = (change: Change): Promise<void> =>
    inTurn(async (current) => {
      const next = await change(current);
      return next === current ? current : save(await recalibratedAfterEdit(next, keep, reporter));
    });
  const editor: Editor = {
    addClass: (name, uploads) => edit((current) => addClass(current, name, refsOf(uploads))),
    addExamples: (name, uploads) => edit((current) => addExamples(current, name, refsOf(uploads))),
    removeExamples: (name, uploads) => edit((current) => removeExamples(current, name, refsOf(uploads))),
    removeClass: (name) => edit((current) => current.without(name)),
    renameClass: (name, to) => inTurn(async (current) => save(await renameClass(current, name, to))),
  };
  return { classifier, editor };
}

function refsOf({ images, files }: Uploads): ImageRef[] {
  return images.map((bytes, i) => imageFromBytes(bytes, files?.[i]));
}
