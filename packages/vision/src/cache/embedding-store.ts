import type { Vector } from '@fewfold/core';

/** One encoder's embeddings, by the digest of the image. */
export interface EmbeddingStore {
  /** A bundle's store gives what it has, and takes nothing more. */
  readonly readOnly?: boolean;
  read(digests: readonly string[]): (Vector | undefined)[];
  add(digest: string, embedding: Vector): void;
  /** Makes what was added last. */
  flush(): void;
}
