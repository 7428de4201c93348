// A 12-bit scan in a 16-bit file decodes without a fault, and nearly black. Only its values can show that.
import { extname } from 'node:path';
import { type ByteStore, groupBy, type ImageRef, sha256 } from '@fewfold/core';
import { digestOf, hasDigest, sourceOf } from '@fewfold/datasets';
import { onWorker } from '../workers.js';
import type { ImageExtent, Range } from './levels.js';

/** Of each file ending, so that a few scans among many photos are seen. */
const SAMPLED = 12;
/** Fewer images are someone's queries, which would fill the store with entries that are never read. */
const LEAST_REMEMBERED = 256;

/**
 * Makes a check to run on each set of images that is about to be used, cached or not. It looks at a sample, and
 * warns once where `range` is needed or has no effect. `store` remembers the sets that gave no doubt, so that a warm
 * run starts no worker.
 */
export function watchRange(
  { range }: { readonly range?: Range },
  warn: (message: string) => void,
  store?: ByteStore,
): (images: readonly ImageRef[]) => Promise<void> {
  const seen = new WeakSet<ImageRef>();
  let settled = false;
  return async (images) => {
    // Episodes draw on the same images again and again.
    if (settled || images.every((image) => seen.has(image))) return;
    for (const image of images) seen.add(image);
    // With a range, what is said of one set depends on the sets before it.
    const isRemembered = store && !range && images.length >= LEAST_REMEMBERED && images.every(hasDigest);
    const key = isRemembered && sha256(`sound range/1 ${images.map(digestOf).join('')}`);
    if (key && store.get(key)) return;
    const sample = sampleOf(images);
    const found = sample.length > 0 ? await onWorker(1, (thread) => thread.call('extents', sample)) : [];
    const idle = found.length === 0 && sample.length > 0;
    const message = range
      ? idle && `"range" in "preprocess" has no effect on 8-bit images, such as ${sample[0].name}.`
      : doubtAbout(found);
    if (message && !settled) warn(message);
    settled ||= Boolean(message) || (range !== undefined && found.length > 0);
    if (key && !settled) store.set(key, new Uint8Array());
  };
}

function sampleOf(images: readonly ImageRef[]) {
  const sources = images.map(sourceOf);
  const encoded = sources.filter(({ kind }) => kind !== 'raster' && kind !== 'stored');
  const byEnding = groupBy(encoded, ({ name }) => /^\.[a-z]{3,4}$/i.exec(extname(name))?.[0]);
  return [...byEnding.values()].flatMap((group) => {
    const step = Math.ceil(group.length / SAMPLED);
    return group.filter((_, i) => i % step === 0);
  });
}

function doubtAbout(found: readonly ImageExtent[]): string | undefined {
  for (const [white, alike] of groupBy(found, (each) => each.white)) {
    const low = Math.min(...alike.map(({ extent }) => extent[0]));
    const high = Math.max(...alike.map(({ extent }) => extent[1]));
    const isClipped = low < 0 || high > (white ?? 1);
    const isFaint = white !== undefined && high - low < white / 4;
    if (!(high > low) || !(isClipped || isFaint)) continue;
    const [from, to] = [low, high].map((value) => Number(value.toPrecision(6)));
    const isFewerBits = low >= 0 && low < high / 2 && high > 127;
    const advice = isFewerBits ? [0, 2 ** Math.ceil(Math.log2(high + 1)) - 1] : [from, to];
    return (
      `images such as ${alike[0].name} hold values from ${from} to ${to}, but their format runs from 0 to ` +
      `${white ?? 1}, so they may lose most of their contrast. Give the values of black and white in ` +
      `"preprocess", as in "range": [${advice.join(', ')}].`
    );
  }
  return undefined;
}
