// The slow part of fitting, which each layer does by itself. It is plain data in and out, for a worker thread.
import { type Matrix, rowsOf } from '@fewfold/core/toolkit';
import type { IndexedEpisode } from '../indexed.js';
import { candidatesOf, type Evidence, type Part } from './candidates.js';
import { HeldOut } from './held-out.js';
import { type Branch, describe, ingredientsOf } from './ingredients.js';

/** The matrices hold this part of each embedding, and nothing more. */
export interface PartJob extends Pick<Evidence, 'whitening' | 'profiles'> {
  readonly part: Part;
  /** One for each class. */
  readonly train: readonly Matrix[];
  readonly val: Matrix;
  readonly episodes: readonly IndexedEpisode[];
}

export interface ScoredPart {
  readonly branch: Branch;
  /** [ingredient][episode] */
  readonly scores: Matrix[][];
}

export async function scorePart(job: PartJob): Promise<ScoredPart> {
  const { part, train, val: embeddings, episodes, ...uses } = job;
  const [val, valEmbeddings] = [new HeldOut(episodes), rowsOf(embeddings)];
  const branch = await candidatesOf(part, { ...uses, train: train.map(rowsOf), val, valEmbeddings });
  const vectors = describe(
    [{ ...branch, step: { op: 'slice', start: 0, end: embeddings.cols } }],
    valEmbeddings,
  );
  return { branch, scores: ingredientsOf([branch]).map((each, k) => val.scoresBy(each, vectors[k])) };
}
