import { resolve } from 'node:path';
import { InputError, listSome, type Split, shapeOf, type TaskShape } from '@fewfold/core';
import type { Dataset } from '@fewfold/datasets';
import { Data, type DataSettings } from '../workspace/data.js';
import type { Workspace } from '../workspace/workspace.js';

/** The user's own classes: a folder, or a zip, with a folder of images for each. Of splits, it is `train`. */
export async function openSupport(path: string, { data, reporter }: Workspace): Promise<Split> {
  const photos = await openPhotos(path, data.settings);
  const classes = supportIn(photos, path);
  if (photos.val || photos.test) reporter.warn(`${path} has splits, and only its train split is used.`);
  return classes;
}

export function openPhotos(path: string, settings: DataSettings): Promise<Dataset> {
  return new Data(resolve(path), { ...settings, sharesClasses: true }).dataset();
}

export function supportIn({ unsplit, train, val, test }: Dataset, path: string): Split {
  const classes = unsplit ?? train;
  const names = new Set(classes?.map(({ name }) => classKey(name)));
  if (!classes || [val, test].some((split) => split?.every(({ name }) => !names.has(classKey(name))))) {
    throw new InputError(
      `${path} has train, val or test splits, and they are not of the same classes. Name one folder of classes in it.`,
    );
  }
  if (classes.length < 2)
    throw new InputError(`${path} has only one class. Give each class a folder of its own, two at least.`);
  return classes;
}

/** Folders that were made apart may spell one class differently. A hyphen at either end is a sign, as in CD4-. */
export function classKey(name: string): string {
  return name
    .normalize()
    .toLowerCase()
    .replace(/[\s_]+/g, ' ')
    .trim()
    .replace(/[ -]+/g, ' ');
}

export function namesOf(classes: Split, most: number): string {
  const names = classes.map(({ name }) => name);
  return listSome(names, most);
}

/** The task that stands for a support set, wherever something is fitted on `val` for it. */
export function taskFor(support: readonly (readonly unknown[])[]): TaskShape {
  const { way, shot } = shapeOf({ support, queries: [] });
  return { way: Math.min(way, 20), shot, query: 15 };
}
