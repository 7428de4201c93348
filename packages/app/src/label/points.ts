// Each photo as a short vector, so that a whole pile can be classified again after every answer.
import { setImmediate } from 'node:timers/promises';
import {
  chunks,
  createRandom,
  type ImageRef,
  InputError,
  matrix,
  meanOf,
  rowsOf,
  unit,
  type Vector,
} from '@fewfold/core';
import { adoptDigest, digestOf, hasDigest, imageFromSource, sourceOf } from '@fewfold/datasets';
import { blendOf, columnsOf, product } from '@fewfold/methods';
import { findDamaged } from '@fewfold/vision';
import { firstEncoder } from '../classifier/likeness.js';
import type { Workspace } from '../workspace/workspace.js';

/** Principal components. The whole width chose and named photos no better. */
const COMPONENTS = 128;
/** The blend's centres come from so many photos, and the components from so many. */
const [CENTRED_ON, SAMPLED] = [128, 1024];
const CHUNK_A_THREAD = 32;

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
  const { reporter, threads, data, fitSeed, models } = workspace;
  const name = encoder ?? (await defaultEncoder(workspace));
  data.recall([{ name: '', images }]);
  const shuffled = createRandom(fitSeed, 'pile/order').shuffle([...images]);
  const damaged = new Map<ImageRef, string>();
  const soundIn = (some: readonly ImageRef[]) => some.filter((image) => !damaged.has(image));
  const onSound = <T>(some: readonly ImageRef[], work: (sound: ImageRef[]) => Promise<T>): Promise<T> =>
    work(soundIn(some).map(passing)).catch(async (error) => {
      const faults = await findDamaged(soundIn(some), threads);
      if (faults.size === 0 || faults.size === soundIn(shuffled).length) throw error;
      for (const [image, fault] of faults) {
        damaged.set(image, fault);
        reporter.warn(`skipping a damaged image: ${fault}`);
      }
      return onSound(some, work);
    });

  const progress = reporter.progress('embedding the pile', images.length);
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

async function defaultEncoder({ config, models, path }: Workspace): Promise<string> {
  // Where none is usable, the first will say why.
  const name = (await firstEncoder(config, models))?.name ?? Object.keys(config.encoders ?? {})[0];
  if (name !== undefined) return name;
  throw new InputError(`${path} has no encoder to compare photos with. Add one with "fewfold init PHOTOS".`);
}

/** An encoder keeps an embedding as long as its reference lives, and a large pile's would fill the memory. */
function passing(image: ImageRef): ImageRef {
  const copy = imageFromSource(sourceOf(image));
  if (hasDigest(image)) adoptDigest(copy, digestOf(image));
  return copy;
}

/** Onto the sample's leading principal components, found by subspace iteration (Halko et al., 2011). */
function projectionOf(sample: readonly Vector[]): (vectors: readonly Vector[]) => Vector[] {
  const centre = meanOf(sample);
  const centred = (vectors: readonly Vector[]) => vectors.map((vector) => less(vector, centre));
  if (centre.length <= COMPONENTS) return centred;
  const rows = centred(sample);
  const columns = columnsOf(rows);
  const random = createRandom(0, 'pile/components');
  let basis: Vector[] = rowsOf(matrix(COMPONENTS, centre.length, () => random.normal()));
  for (let step = 0; step < 3; step++)
    basis = orthonormal(rowsOf(product(rowsOf(product(basis, rows)), columns)));
  return (vectors) => rowsOf(product(centred(vectors), basis));
}

/** Gram-Schmidt. Past the rank of a small sample, what is left is rounding, and becomes zero. */
function orthonormal(vectors: readonly Vector[]): Vector[] {
  const basis: Vector[] = [];
  for (const vector of vectors) {
    const rest = unit(vector);
    for (const axis of basis) {
      let along = 0;
      for (let i = 0; i < rest.length; i++) along += rest[i] * axis[i];
      for (let i = 0; i < rest.length; i++) rest[i] -= along * axis[i];
    }
    basis.push(Math.hypot(...rest) > 1e-5 ? unit(rest) : rest.fill(0));
  }
  return basis;
}

function less(vector: Vector, other: Vector): Vector {
  const result = vector.slice();
  for (let i = 0; i < result.length; i++) result[i] -= other[i];
  return result;
}
