import { resolve } from 'node:path';
import { InputError, type Split, shapeOf, type TaskShape } from '@fewfold/core';
import { Data } from '../workspace/data.js';
import type { Workspace } from '../workspace/workspace.js';

/** The user's own classes: a folder, or a zip, with a folder of images for each. */
export async function openSupport(path: string, { data }: Workspace): Promise<Split> {
  const { unsplit } = await new Data(resolve(path), data.settings).dataset();
  if (!unsplit)
    throw new InputError(`${path} has train, val or test splits. Name one folder of classes in it.`);
  if (unsplit.length < 2) {
    throw new InputError(`${path} has only one class. Give each class a folder of its own, two at least.`);
  }
  return unsplit;
}

/** The task that stands for a support set, wherever something is fitted on `val` for it. */
export function taskFor(support: readonly (readonly unknown[])[]): TaskShape {
  const { way, shot } = shapeOf({ support, queries: [] });
  return { way: Math.min(way, 20), shot, query: 15 };
}
