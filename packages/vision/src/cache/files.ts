import { readdirSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, fileFault, InputError, isAbandoned, replaceFile } from '@fewfold/core';

/** An entry, or what a killed write left of one. Nothing else in the folder is ours to remove. */
const OURS = /^[0-9a-f]{64}(\.[0-9a-f-]{36}\.tmp)?$/;
const DEFAULT_LIMIT = '10GB';
/** The share of the limit that a run writes before it measures the cache again. */
const SLACK = 0.05;

/** In bytes, from FEWFOLD_CACHE_LIMIT. */
export function cacheLimit(): number {
  const text = process.env.FEWFOLD_CACHE_LIMIT?.trim() || DEFAULT_LIMIT;
  const [, amount, unit, binary] = /^(\d+(?:\.\d+)?) *([kmgt])(i?)b?$/.exec(text.toLowerCase()) ?? [];
  if (!amount) throw new InputError(`FEWFOLD_CACHE_LIMIT is "${text}". Give a size such as 500MB or 50GB.`);
  const power = 1 + 'kmgt'.indexOf(unit);
  return Math.round(Number(amount) * (binary ? 1024 : 1000) ** power);
}

export function entriesOf(folder: string): string[] {
  const names = attempt(() => readdirSync(folder)) ?? [];
  return names.filter((name) => OURS.test(name)).map((name) => join(folder, name));
}

/**
 * Reads and writes the cache's entries. Past the limit it drops those that were used longest ago, going by their
 * modification times. What any process has used since this run began stays, so a run that is larger than the limit
 * overshoots it and never computes a thing twice. No lock is needed: an entry that another process misses is computed
 * again.
 */
export class CacheFiles {
  readonly limit: number = cacheLimit();
  isWritable = true;
  readonly #began = Date.now();
  /** A file server's clock may differ from ours, so our own entries are known by name too. */
  readonly #used = new Set<string>();
  #room = 0;

  constructor(
    private readonly folders: () => string[],
    private readonly onUnwritable: (reason: string) => void,
  ) {}

  read(path: string): Uint8Array | undefined {
    const content = attempt(() => readFileSync(path));
    if (!content || this.#used.has(path)) return content;
    this.#used.add(path);
    attempt(() => utimesSync(path, new Date(), new Date()));
    return content;
  }

  write(path: string, content: Uint8Array): void {
    if (!this.isWritable) return;
    try {
      replaceFile(path, content);
      this.#used.add(path);
      this.#room -= content.length;
      if (this.#room < 0) this.#trim();
    } catch (error) {
      this.isWritable = false;
      this.onUnwritable(fileFault((error as Error).cause ?? error));
    }
  }

  #trim(): void {
    const paths = this.folders().flatMap(entriesOf);
    const entries = paths.flatMap((path) => {
      attempt(() => isAbandoned(path) && rmSync(path));
      const stats = path.endsWith('.tmp') ? undefined : attempt(() => statSync(path));
      return stats ? { path, size: stats.size, usedAt: stats.mtimeMs } : [];
    });
    const slack = SLACK * this.limit;
    let total = entries.reduce((sum, { size }) => sum + size, 0);
    for (const { path, size, usedAt } of entries.sort((a, b) => a.usedAt - b.usedAt)) {
      if (total <= this.limit - slack || usedAt >= this.#began) break;
      if (this.#used.has(path)) continue;
      attempt(() => rmSync(path));
      total -= size;
    }
    this.#room = slack;
  }
}
