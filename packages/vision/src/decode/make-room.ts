import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { once } from '@fewfold/core';

const HUGE_PIXELS = 100e6;

/** Node has no other way to ask for a collection. The flag affects only contexts that are made while it is set. */
const collector = once((): (() => void) => {
  if (globalThis.gc) return globalThis.gc;
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('globalThis.gc');
  setFlagsFromString('--no-expose-gc');
  return collect;
});

/** Only the garbage collector frees sharp's pixels, and it would not run until the next huge image was in memory too. */
export async function makeRoomFor(pixels: number): Promise<void> {
  // Buffers are freed a moment after the collection that finds them dead.
  if (pixels > HUGE_PIXELS) await setImmediate(collector()?.());
}
