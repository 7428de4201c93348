// A bundle of format 1 may be the only copy of its photos, and a later format has no place for them.
import { constants, statSync } from 'node:fs';
import { copyFile, readFile } from 'node:fs/promises';
import { fileFault, InputError } from '@fewfold/core';
import { holdsPhotos } from './bundle-file.js';

/** If such a bundle is at `path`, copies it to PATH.v1, and returns where the copy is. */
export async function keepPhotos(path: string): Promise<string | undefined> {
  const isFile = statSync(path, { throwIfNoEntry: false })?.isFile();
  const content = isFile ? await readFile(path) : undefined;
  return content && holdsPhotos(content) ? keepCopy(path, content) : undefined;
}

/** With its permissions, and never over another file. */
async function keepCopy(path: string, content: Buffer, attempt = 1): Promise<string> {
  const copy = attempt === 1 ? `${path}.v1` : `${path}.v1-${attempt}`;
  try {
    await copyFile(path, copy, constants.COPYFILE_EXCL);
    return copy;
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== 'EEXIST')
      throw new InputError(`cannot write ${copy}: ${fileFault(cause)}.`, { cause });
    const isSame = await readFile(copy).then(
      (other) => other.equals(content),
      () => false,
    );
    return isSame ? copy : keepCopy(path, content, attempt + 1);
  }
}
