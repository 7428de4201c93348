import { Cache, type CacheUsage } from '@fewfold/vision';
import { checkOptions } from './check-options.js';

export interface CacheOptions {
  readonly cacheDir?: string;
  /** Removes embeddings and fitted state. Downloaded models stay, so that a configuration still works offline. */
  readonly clear?: boolean;
}

/** What the cache holds or, with `clear`, what it held. */
export interface CacheResult extends CacheUsage {
  readonly version: 1;
  readonly folder: string;
  readonly cleared: boolean;
}

export async function cache(options: CacheOptions = {}): Promise<CacheResult> {
  checkOptions(options);
  const { cacheDir, clear = false } = options;
  const store = new Cache(cacheDir, () => {});
  const usage = store.usage();
  if (clear) store.clear();
  return { version: 1, folder: store.folder, cleared: clear, ...usage };
}
