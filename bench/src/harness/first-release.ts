import { execFile } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { InputError } from '@fewfold/core';

export const FIRST_RELEASE = 'ebf3223';

const ROOT = resolve(import.meta.dirname, '../../..');

/** A build of the first release: the one in $FEWFOLD_FIRST_RELEASE, or else a new one in `scratch`, from git. */
export async function firstRelease(scratch: string): Promise<string> {
  const ready = process.env.FEWFOLD_FIRST_RELEASE;
  if (ready) {
    if (existsSync(join(ready, 'bench/dist'))) return resolve(ready);
    throw new InputError(
      `FEWFOLD_FIRST_RELEASE must be a checkout of ${FIRST_RELEASE} after "npm ci", and ${ready} is not.`,
    );
  }
  const [folder, archive] = [join(scratch, FIRST_RELEASE), join(scratch, `${FIRST_RELEASE}.tar`)];
  mkdirSync(folder);
  console.error(`Building ${FIRST_RELEASE}. To spare that, name a build in FEWFOLD_FIRST_RELEASE.`);
  await run(ROOT, 'git', 'archive', '--output', archive, FIRST_RELEASE);
  await run(folder, 'tar', '-xf', archive);
  await run(folder, 'npm', 'ci');
  return folder;
}

async function run(cwd: string, command: string, ...args: string[]): Promise<void> {
  // ONNX Runtime would download its CUDA libraries.
  const env = { ...process.env, ONNXRUNTIME_NODE_INSTALL: 'skip' };
  await promisify(execFile)(command, args, { cwd, env }).catch((error: Error) => {
    throw new InputError(
      `cannot build ${FIRST_RELEASE}. Is this a clone with its whole history?\n${error.message}`,
    );
  });
}
