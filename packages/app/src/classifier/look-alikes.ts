import {
  embedAhead,
  type ImageRef,
  InputError,
  type Scorers,
  type Split,
  sizeOfShape,
  unit,
  type Vector,
} from '@fewfold/core';
import { type Groups, groupsOf, type Radii, radiiOf } from '@fewfold/select';
import type { OnnxEncoder } from '@fewfold/vision';
import { imagesIn } from '../workspace/data.js';
import type { Workspace } from '../workspace/workspace.js';
import { preferredOf } from './auto.js';
import type { SupportClassifier } from './support-classifier.js';

/** How alike the photos of a support set are, to one encoder. */
export interface LookAlikes {
  readonly radii: Radii;
  readonly groups: Groups;
  /** Embeddings of unit length. */
  vectorsOf(images: readonly ImageRef[]): Promise<Vector[]>;
}

/**
 * The first encoder that opens and gives an image one embedding. It does not depend on who is scored, so every
 * scorer, in every command, gets the same folds.
 */
async function firstEncoder({ config, models }: Workspace): Promise<OnnxEncoder | undefined> {
  for (const [name, { batchStatistics }] of Object.entries(config.encoders ?? {})) {
    try {
      if (!batchStatistics) return await models.encoder(name);
    } catch (error) {
      // A scorer that needs this encoder will say what is wrong with it.
      if (!(error instanceof InputError)) throw error;
    }
  }
  return undefined;
}

/** The name of `firstEncoder`. Where none is usable it is the very first, which will say why. */
export async function defaultEncoder(workspace: Workspace): Promise<string | undefined> {
  return (await firstEncoder(workspace))?.name ?? Object.keys(workspace.config.encoders ?? {})[0];
}

/** By `firstEncoder`, in images that the scorer of this name will embed too. */
export async function lookAlikesFor(
  workspace: Workspace,
  scorers: Scorers,
  name: string,
  classes: Split,
): Promise<LookAlikes | undefined> {
  const encoder = await firstEncoder(workspace);
  return encoder && lookAlikesIn(classes, afterScorer(encoder, scorers, name));
}

/** The scorer goes first, since one that reads inner layers gives the plain embeddings with the same pass. */
export function afterScorer(encoder: OnnxEncoder, scorers: Scorers, name: string): OnnxEncoder['borrow'] {
  return async (images) => {
    // One that cannot be built says so when its turn comes.
    const scorer = await scorers.get(preferredOf(name, scorers)).catch(() => undefined);
    if (scorer) await embedAhead([scorer], images);
    return encoder.borrow(images);
  };
}

/** A bundle has embeddings only as its scorer asked for them, so it takes the first of those. */
export async function ownLookAlikes({ parts, classes }: SupportClassifier): Promise<LookAlikes | undefined> {
  const used = (await parts.scorer.encoders()) as OnnxEncoder[];
  const [encoder] = Object.keys(parts.scorers.host.config.encoders ?? {}).flatMap((name) =>
    used.filter((each) => each.name === name && !each.batchStatistics),
  );
  if (!encoder || classes.length < 2) return undefined;
  // Inner layers follow the encoder's own output, and that alone gave the groups when the bundle was made.
  const width = sizeOfShape(encoder.inspection.shape);
  const outputOf = (vector: Vector) => vector.subarray(0, width);
  return lookAlikesIn(classes, async (images) => (await encoder.borrow(images)).map(outputOf));
}

export async function lookAlikesIn(classes: Split, embed: OnnxEncoder['borrow']): Promise<LookAlikes> {
  const vectorsOf: typeof embed = async (images) => (await embed(images)).map((each) => unit(each));
  const all = await vectorsOf(imagesIn(classes));
  const byClass = classes.map(({ images }) => all.splice(0, images.length));
  const radii = radiiOf(byClass);
  const pairs = classes.flatMap(({ images }, label) =>
    groupsOf(byClass[label], radii).map((leader, i) => [images[i], images[leader]] as const),
  );
  return { radii, groups: new Map(pairs.filter(([image, leader]) => image !== leader)), vectorsOf };
}
