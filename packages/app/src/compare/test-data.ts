// What a comparison is tested on: the dataset's test split, or every class of each target.
import { resolve } from 'node:path';
import { type ImageRef, InputError, memo, type Split } from '@fewfold/core';
import { FeatureData } from '../features/source.js';
import { Data } from '../workspace/data.js';
import type { Workspace } from '../workspace/workspace.js';

export interface TestData {
  readonly target?: string;
  readonly data: Data;
  /** `way` matters only to a dataset with no splits, which is divided to leave that many classes for testing. */
  classes(way: number): Promise<Split>;
}

export function testDataOf({ data }: Workspace, targets?: Readonly<Record<string, string>>): TestData[] {
  if (targets === undefined) return [{ data, classes: (way) => testSplitOf(data, way) }];
  if (Object.keys(targets).length === 0) throw new InputError('give at least one target, or leave it out.');
  data.testElsewhere();
  return Object.entries(targets).map(([target, path]) => {
    if (target.trim() === '' || path === '')
      throw new InputError('a target needs a name and a path, as in --target blood=data/blood.');
    const settings = { ...data.settings, maxPerClass: undefined, sharesClasses: true };
    const own = new (data instanceof FeatureData ? FeatureData : Data)(resolve(path), settings);
    return { target, data: own, classes: () => checkWidths(own, data).then(() => allClassesOf(own)) };
  });
}

async function testSplitOf(data: Data, way: number): Promise<Split> {
  const { test } = await data.splits(way);
  if (test) return test;
  throw new InputError(
    'the dataset has no "test" split. Add one, give class folders with no splits, or name a --target to test on.',
  );
}

/** A class that is in several splits gets the images of all of them. */
async function allClassesOf(data: Data): Promise<Split> {
  const { train = [], val = [], test = [], unsplit = [] } = await data.dataset();
  const classes = new Map<string, Set<ImageRef>>();
  for (const { name, images } of [...test, ...train, ...val, ...unsplit]) {
    for (const image of images) memo(classes, name, () => new Set()).add(image);
  }
  return [...classes.keys()].sort().map((name) => ({ name, images: [...(classes.get(name) ?? [])] }));
}

async function checkWidths(target: Data, source: Data): Promise<void> {
  if (!(target instanceof FeatureData && source instanceof FeatureData)) return;
  const [found, wanted] = [(await target.dataset()).shape, (await source.dataset()).shape];
  if (`${found}` === `${wanted}`) return;
  throw new InputError(
    `its embeddings have the shape [${found}], and those of --features have [${wanted}]. Embed both with one encoder.`,
  );
}
