import { Cache, type CacheUsage } from '@fewfold/vision';
import { optionsChecker } from '../options/check-options.js';
import { COMMON, type CommandResult } from '../options/common.js';
import { flag, type OptionsOf } from '../options/rules.js';

const CACHE = {
  cacheDir: COMMON.cacheDir,
  /** Removes embeddings and fitted state. Downloaded models stay, so that a configuration still works offline. */
  clear: flag,
  reporter: COMMON.reporter,
};

export interface CacheOptions extends OptionsOf<typeof CACHE> {}

const checkOptions = optionsChecker<CacheOptions>('cache', CACHE);

/** What the cache holds or, with `clear`, what it held. */
export interface CacheResult extends CacheUsage, CommandResult {
  readonly folder: string;
  readonly cleared: boolean;
}

export async function cache(given: CacheOptions = {}): Promise<CacheResult> {
  const { cacheDir, clear = false, reporter } = checkOptions(given);
  const store = new Cache(cacheDir, () => {});
  const usage = store.usage();
  if (clear) store.clear();
  return { version: 1, folder: store.folder, cleared: clear, ...usage, warnings: reporter.warnings };
}
