import { type ByteStore, type ImageRef, sha256 } from '@fewfold/core';
import { digestOf, hasDigest } from '@fewfold/datasets';
import { watchRange } from '../decode/range-watch.js';

/** Fewer images are someone's queries, which would fill the store with entries that are never read. */
const LEAST_REMEMBERED = 256;

/** `watchRange`, which remembers the sets of images that gave it no doubt, so that a warm run starts no worker. */
export function rangeCheck(
  plan: Parameters<typeof watchRange>[0],
  warn: (message: string) => void,
  store?: ByteStore,
): (images: readonly ImageRef[]) => Promise<void> {
  // With a range, what is said of one set depends on the sets before it.
  let isSilent = plan.range === undefined;
  const check = watchRange(plan, (message) => {
    isSilent = false;
    warn(message);
  });
  return async (images) => {
    if (!store || !isSilent || images.length < LEAST_REMEMBERED || !images.every(hasDigest))
      return check(images);
    const key = sha256(`sound range/1 ${images.map(digestOf).join('')}`);
    if (store.get(key)) return;
    await check(images);
    if (isSilent) store.set(key, new Uint8Array());
  };
}
