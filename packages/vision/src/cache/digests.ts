import { statSync } from 'node:fs';
import { attempt, type ByteStore, type ImageRef, memo, sha256 } from '@fewfold/core';
import { adoptDigest, digestOf, sourceOf } from '@fewfold/datasets';
import { digestsIn } from './segments.js';

/** A file that changed more lately than this could change again within the same tick of its clock. */
const SETTLED_MILLISECONDS = 3000;

/**
 * Gives these images their digests. Embeddings are found by content, and reading a large dataset to learn that
 * would be most of a warm run. So, as git does, it trusts files whose inode, size and times are all as before.
 */
export function recallDigests(images: readonly ImageRef[], store: ByteStore): void {
  const stamps = new Map<string, string>();
  const settled = Date.now() - SETTLED_MILLISECONDS;
  const stampOf = (path: string): string => {
    const stats = attempt(() => statSync(path));
    return stats && stats.ctimeMs < settled
      ? `${path} ${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`
      : '';
  };
  for (const source of images.map(sourceOf)) {
    if (!('path' in source) || !memo(stamps, source.path, () => stampOf(source.path))) return;
  }
  // An id stands for the place in a zip and the rotation.
  const ids = sha256(new Uint8Array(Float64Array.from(images.map(({ id }) => id)).buffer));
  const key = sha256(JSON.stringify(['digests/2', ids, [...stamps.values()]]));
  const stored = store.get(key);
  if (stored) {
    for (const [i, digest] of digestsIn(stored).entries()) adoptDigest(images[i], digest);
    return;
  }
  // An image that cannot be read is reported when it is needed, which may be never.
  const digests = attempt(() => images.map(digestOf));
  if (digests) store.set(key, Buffer.from(digests.join(''), 'hex'));
}
