import type { Reporter } from '@fewfold/core';
import { Cache, type CacheUsage } from '@fewfold/vision';
import { flag, object, optionsChecker, text } from '../options/check-options.js';

export interface CacheOptions {
  readonly cacheDir?: string;
  /** Removes embeddings and fitted state. Downloaded models stay, so that a configuration still works offline. */
  readonly clear?: boolean;
  readonly reporter?: Reporter;
}

const checkOptions = optionsChecker<CacheOptions>('cache', { cacheDir: text, clear: flag, reporter: object });

/** What the cache holds or, with `clear`, what it held. */
export interface CacheResult extends CacheUsage {
  readonly version: 1;
  readonly folder: string;
  readonly cleared: boolean;
  readonly warnings: readonly string[];
}

export async function cache(given: CacheOptions = {}): Promise<CacheResult> {
  const options = checkOptions(given);
  const { cacheDir, clear = false } = options;
  const store = new Cache(cacheDir, () => {});
  const usage = store.usage();
  if (clear) store.clear();
  return { version: 1, folder: store.folder, cleared: clear, ...usage, warnings: options.reporter.warnings };
}
