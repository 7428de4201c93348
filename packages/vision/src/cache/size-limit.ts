import { rmSync, statSync, utimesSync } from 'node:fs';
import { attempt, InputError, isAbandoned } from '@fewfold/core';

const DEFAULT_LIMIT = '10GB';
const UNITS = { k: 1e3, m: 1e6, g: 1e9, t: 1e12 };
/** The share of the limit that a run writes before it measures the cache again. */
const SLACK = 0.05;

/** In bytes, from FEWFOLD_CACHE_LIMIT. */
export function cacheLimit(): number {
  const text = process.env.FEWFOLD_CACHE_LIMIT?.trim() || DEFAULT_LIMIT;
  const [, amount, unit, binary] = /^(\d+(?:\.\d+)?) *([kmgt])(i?)b?$/.exec(text.toLowerCase()) ?? [];
  if (!amount) throw new InputError(`FEWFOLD_CACHE_LIMIT is "${text}". Give a size such as 500MB or 50GB.`);
  const decimal = UNITS[unit as keyof typeof UNITS];
  return Math.round(Number(amount) * (binary ? 1024 ** Math.round(Math.log10(decimal) / 3) : decimal));
}

/**
 * Drops the entries that were used longest ago, going by their modification times. What any process has used since
 * this run began stays, so a run that is larger than the limit overshoots it and never computes a thing twice. No
 * lock is needed: an entry that another process misses is computed again.
 */
export class SizeLimit {
  readonly bytes: number = cacheLimit();
  readonly #began = Date.now();
  /** A file server's clock may differ from ours, so our own entries are known by name too. */
  readonly #used = new Set<string>();
  #room = 0;

  constructor(private readonly entries: () => string[]) {}

  read(path: string): void {
    if (this.#used.has(path)) return;
    this.#used.add(path);
    const now = new Date();
    attempt(() => utimesSync(path, now, now));
  }

  written(path: string, bytes: number): void {
    this.#used.add(path);
    this.#room -= bytes;
    if (this.#room < 0) this.#trim();
  }

  #trim(): void {
    const entries = this.entries().flatMap((path) => {
      if (attempt(() => isAbandoned(path))) attempt(() => rmSync(path));
      const stats = path.endsWith('.tmp') ? undefined : attempt(() => statSync(path));
      return stats ? { path, size: stats.size, usedAt: stats.mtimeMs } : [];
    });
    const slack = SLACK * this.bytes;
    let total = entries.reduce((sum, { size }) => sum + size, 0);
    for (const { path, size, usedAt } of entries.sort((a, b) => a.usedAt - b.usedAt)) {
      if (total <= this.bytes - slack || usedAt >= this.#began) break;
      if (this.#used.has(path)) continue;
      attempt(() => rmSync(path));
      total -= size;
    }
    this.#room = slack;
  }
}
