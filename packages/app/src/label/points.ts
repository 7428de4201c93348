// Each photo as a short vector, so that a whole pile can be classified again after every answer.
import { setImmediate } from 'node:timers/promises';
import {
  chunks,
  createRandom,
  fingerprintOf,
  type ImageRef,
  InputError,
  type Matrix,
  pack,
  rowsOf,
  stack,
  unpack,
  type Vector,
} from '@fewfold/core';
import { adoptDigest, digestOf, hasDigest, imageFromSource, sourceOf } from '@fewfold/datasets';
import { blendOf } from '@fewfold/methods';
import { findDamaged } from '@fewfold/vision';
import { defaultEncoder } from '../classifier/look-alikes.js';
import type { Workspace } from '../workspace/workspace.js';
import { projectionOf } from './components.js';

/** Raise it when the same encoder and photos come to give other points. */
const POINTS = { name: 'points of a pile', version: 1 };
/** The blend's centres come from so many photos, and the components from so many. */
const [CENTRED_ON, SAMPLED] = [128, 1024];
const CHUNK_A_THREAD = 32;
const SKIPPING = 'skipping a damaged image: ';

export interface Points {
  readonly points: ReadonlyMap<ImageRef, Vector>;
  /** Why each of the other images cannot be read. */
  readonly damaged: ReadonlyMap<ImageRef, string>;
}

/** Embeds the images with this encoder, or the configuration's first. A damaged one is left out, with a warning. */
export async function pointsOf(
  workspace: Workspace,
  images: readonly ImageRef[],
  encoder?: string,
): Promise<Points> {
  const { reporter, threads, data, cache, fitSeed, models, path } = workspace;
  const name = encoder ?? (await defaultEncoder(workspace));
  if (name === undefined)
    throw new InputError(
      `${path} has no encoder to compare photos with. Add one with "fewfold init PHOTOS".`,
    );
  data.recall([{ name: '', images }]);
  // A large pile takes many seconds even from cached embeddings, and a script asks again and again.
  if (images.length <= SAMPLED || !images.every(hasDigest)) return embedded(workspace, images, name);
  const { fingerprint } = await models.encoder(name);
  const key = fingerprintOf([POINTS, fingerprint, fitSeed, images.map(digestOf)]);
  const stored = cache.bytes.get(key);
  if (stored) {
    const { places, points } = unpack<{ places: number[]; points: Matrix }>(POINTS, stored);
    const found = new Map(rowsOf(points).map((point, i) => [images[places[i]], point]));
    const absent = images.filter((image) => !found.has(image));
    const damaged = await findDamaged(absent, threads);
    for (const fault of damaged.values()) reporter.warn(SKIPPING + fault);
    if (found.size + damaged.size === images.length) return { points: found, damaged };
  }
  const made = await embedded(workspace, images, name);
  const places = [...images.keys()].filter((i) => made.points.has(images[i]));
  const points = stack(places.map((i) => made.points.get(images[i]) as Vector));
  cache.bytes.set(key, pack(POINTS, { places, points }));
  return made;
}

async function embedded(workspace: Workspace, images: readonly ImageRef[], name: string): Promise<Points> {
  const { reporter, threads, fitSeed, models } = workspace;
  const shuffled = createRandom(fitSeed, 'pile/order').shuffle([...images]);
  const damaged = new Map<ImageRef, string>();
  const soundIn = (some: readonly ImageRef[]) => some.filter((image) => !damaged.has(image));
  const onSound = <T>(some: readonly ImageRef[], work: (sound: ImageRef[]) => Promise<T>): Promise<T> =>
    work(soundIn(some).map(passing)).catch(async (error) => {
      const faults = await findDamaged(soundIn(some), threads);
      if (faults.size === 0 || faults.size === soundIn(shuffled).length) throw error;
      for (const [image, fault] of faults) {
        damaged.set(image, fault);
        reporter.warn(SKIPPING + fault);
      }
      return onSound(some, work);
    });

  const progress = reporter.progress('embedding the pile', images.length);
  progress.advance(0); // hides the bars of the parts from the start
  try {
    const vectorsOf = await onSound(shuffled.slice(0, CENTRED_ON), (sound) =>
      blendOf((changes) => models.encoder(name, changes), sound),
    );
    /** The vectors of the sound ones, each made shorter as soon as it is there. */
    const embed = async (
      some: readonly ImageRef[],
      shorten = (vectors: Vector[]) => vectors,
    ): Promise<Vector[]> => {
      const all: Vector[] = [];
      for (const part of chunks(some, CHUNK_A_THREAD * threads)) {
        const vectors = await onSound(part, vectorsOf);
        if (vectors.length > 0) all.push(...shorten(vectors));
        progress.advance(part.length);
        await setImmediate(); // only between turns of the event loop can the cache let go of what was read
      }
      return all;
    };
    const sample = new Set(shuffled.slice(0, SAMPLED));
    const sampled = await embed([...sample]);
    const project = projectionOf(sampled);
    // In their own order, which is likely to be that of the cache.
    const rest = images.filter((image) => !sample.has(image));
    const points = [...project(sampled), ...(await embed(rest, project))];
    return { points: new Map(soundIn([...sample, ...rest]).map((image, i) => [image, points[i]])), damaged };
  } finally {
    progress.finish();
  }
}

/** An encoder keeps an embedding as long as its reference lives, and a large pile's would fill the memory. */
function passing(image: ImageRef): ImageRef {
  const copy = imageFromSource(sourceOf(image));
  if (hasDigest(image)) adoptDigest(copy, digestOf(image));
  return copy;
}
