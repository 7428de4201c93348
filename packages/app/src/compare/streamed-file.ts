import { closeSync, mkdirSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileFault, InputError, moveIntoPlace } from '@fewfold/core';
import { isStream, placeOf } from '../workspace/output-paths.js';

/**
 * Writes a file piece by piece, under the name FILE.partial until `fill` has succeeded. An earlier file is kept
 * till then, and what a killed run leaves behind is replaced by the next.
 */
export async function writeStreamed<Result>(
  path: string,
  fill: (append: (text: string) => void) => Promise<Result>,
): Promise<Result> {
  const attempt = <T>(action: () => T): T => {
    try {
      return action();
    } catch (cause) {
      throw new InputError(`cannot write ${path}: ${fileFault(cause)}.`, { cause });
    }
  };
  const target = placeOf(path);
  const partial = isStream(path) ? undefined : `${target}.partial`;
  const file = attempt(() => {
    if (partial) mkdirSync(dirname(partial), { recursive: true });
    return openSync(partial ?? path, 'w');
  });
  try {
    const result = await fill((text) => attempt(() => writeFileSync(file, text))).finally(() =>
      closeSync(file),
    );
    if (partial) attempt(() => moveIntoPlace(partial, target));
    return result;
  } finally {
    if (partial) rmSync(partial, { force: true });
  }
}
