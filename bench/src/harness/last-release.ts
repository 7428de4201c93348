import { execFile } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { InputError } from '@fewfold/core';

export const LAST_RELEASE = '056ff36';

const ROOT = resolve(import.meta.dirname, '../../..');

/** A build of the last release: the one in $FEWFOLD_LAST_RELEASE, or else a new one in `scratch`, from git. */
export async function lastRelease(scratch: string): Promise<string> {
  const ready = process.env.FEWFOLD_LAST_RELEASE;
  if (ready) {
    if (existsSync(join(ready, 'bench/dist'))) return resolve(ready);
    throw new InputError(
      `FEWFOLD_LAST_RELEASE must be a checkout of ${LAST_RELEASE} after "npm ci", and ${ready} is not.`,
    );
  }
  const [folder, archive] = [join(scratch, LAST_RELEASE), join(scratch, `${LAST_RELEASE}.tar`)];
  mkdirSync(folder);
  console.error(`Building ${LAST_RELEASE}. To spare that, name a build in FEWFOLD_LAST_RELEASE.`);
  await run(ROOT, 'git', 'archive', '--output', archive, LAST_RELEASE);
  await run(folder, 'tar', '-xf', archive);
  await run(folder, 'npm', 'ci');
  return folder;
}

async function run(cwd: string, command: string, ...args: string[]): Promise<void> {
  // ONNX Runtime would download its CUDA libraries.
  const env = { ...process.env, ONNXRUNTIME_NODE_INSTALL: 'skip' };
  await promisify(execFile)(command, args, { cwd, env }).catch((error: Error) => {
    throw new InputError(
      `cannot build ${LAST_RELEASE}. Is this a clone with its whole history?\n${error.message}`,
    );
  });
}
