import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { InputError } from '@fewfold/core';
import type { Bench, Measurement } from './row.js';

const PEERS = resolve(import.meta.dirname, '../../peers');

export function shared(...parts: string[]): string {
  const folder = process.env.FEWFOLD_SHARED;
  if (!folder) throw new InputError('set FEWFOLD_SHARED to the folder of reference data and models.');
  return resolve(folder, ...parts);
}

export function hardware(): string {
  return `${availableParallelism()} cores of ${cpus()[0]?.model.trim()}, Node ${process.versions.node}`;
}

/** Lends `work` a bench, and clears up after it. */
export async function withBench<T>(threads: number, work: (bench: Bench) => Promise<T>): Promise<T> {
  const scratch = mkdtempSync(join(tmpdir(), 'fewfold-bench-'));
  try {
    return await work({
      threads,
      scratch,
      shared,
      peer: (script, ...args) => runPeer(script, threads, args),
    });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** The value of a flag that counts something. */
export function countOf(flag: string, text: string): number {
  if (!/^[1-9]\d*$/.test(text))
    throw new InputError(`--${flag} must be a whole number from 1, not "${text}".`);
  return Number(text);
}

/** Runs a benchmark's main function, and answers the user's mistakes with one line and exit status 2. */
export async function runMain(main: () => Promise<void>): Promise<void> {
  try {
    await main();
  } catch (error) {
    const isBadFlag = String((error as NodeJS.ErrnoException).code).startsWith('ERR_PARSE_ARGS');
    if (!(error instanceof InputError || isBadFlag)) throw error;
    console.error(`error: ${(error as Error).message}`);
    process.exitCode = 2;
  }
}

/** `Bench.peer`, for a row that fixes the threads itself. */
export async function runPeer(
  script: string,
  threads: number,
  args: (string | number)[],
): Promise<Measurement> {
  const python = process.env.FEWFOLD_PYTHON;
  if (!python) throw new InputError('set FEWFOLD_PYTHON to a Python that has bench/peers/requirements.txt.');
  const limits = ['OMP', 'OPENBLAS', 'MKL'].map((library) => [`${library}_NUM_THREADS`, String(threads)]);
  const { stdout } = await promisify(execFile)(
    python,
    [join(PEERS, script), '--threads', String(threads), ...args.map(String)],
    { env: { ...process.env, ...Object.fromEntries(limits), ORT_DISABLE_TELEMETRY: '1' } },
  ).catch((error: Error) => {
    throw new InputError(
      `${script} failed. Has FEWFOLD_PYTHON all of bench/peers/requirements.txt?\n${error.message}`,
    );
  });
  return JSON.parse(stdout.trim().split('\n').at(-1) ?? '');
}
