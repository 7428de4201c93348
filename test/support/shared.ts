import { join, resolve } from 'node:path';

/** The folder of reference data and models. Tests that need it are skipped where it is not set. */
export const SHARED = process.env.FEWFOLD_SHARED;

/** A Python with PyTorch and python/[test] installed. Tests that need it are skipped where it is not set. */
export const PYTHON = process.env.FEWFOLD_PYTHON;

export const ROOT = resolve(import.meta.dirname, '../..');

export function shared(...parts: string[]): string {
  return resolve(join(SHARED ?? '', ...parts));
}
