import { type Dirent, readdirSync, realpathSync, statSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import { attempt, InputError, memo, once } from '@fewfold/core';
import type { Folder, Place, Warn } from './folder.js';
import { type ImageSource, reading } from './images/image-source.js';
import { LIMITS } from './limits.js';
import { byName, cleanPath, endsLikeImage, isJunk, toNfc } from './names.js';

/** A folder on disk. Each folder below it is read when it is first looked into. Symbolic links are followed. */
export function openDiskFolder(root: string, warn: Warn): Folder {
  let count = 0;

  /** `trail` holds the real path of each folder from the root down to this one. */
  function open(location: string, trail: readonly string[]): Folder {
    const content = once(() => read(location, trail));
    const reached = new Map<string, Place | null>();
    return {
      location,
      get files() {
        return content().files;
      },
      get folders() {
        return content().folders;
      },
      outside: (path) => memo(reached, path, () => reach(location, resolve(location, path))) ?? undefined,
    };
  }

  function reach(from: string, target: string): Place | null {
    if (!attempt(() => statSync(target))?.isDirectory()) return null;
    return { path: cleanPath(relative(from, target)), folder: open(target, [realpathSync(target)]) };
  }

  function read(location: string, trail: readonly string[]) {
    const entries = readEntries(location);
    count += entries.length;
    if (count > LIMITS.files) {
      throw new InputError(`${root} holds more than the limit of ${LIMITS.files} files. Use a part of it.`);
    }
    const isClass = once(() => entries.some(({ name }) => endsLikeImage(name)));
    const files = new Map<string, ImageSource>();
    const folders = new Map<string, Folder>();
    const prefix = join(location, sep);
    for (const entry of entries) {
      const [name, path] = [toNfc(entry.name), prefix + entry.name];
      const linked = entry.isSymbolicLink();
      const kind = linked ? attempt(() => statSync(path)) : entry;
      if (files.has(name) || folders.has(name)) {
        warn(`left out ${path}: another name there differs only in its Unicode form. Rename one.`);
      } else if (kind?.isFile()) files.set(name, { kind: 'file', name, path });
      else if (kind?.isDirectory()) {
        const real = linked ? realpathSync(path) : join(trail[trail.length - 1], entry.name);
        const isLoop = linked && trail.some((above) => contains(real, above));
        // It would make a second class of images that the dataset already has.
        const isShortcut = linked && contains(trail[0], real) && isClass();
        if (!isLoop && !isShortcut) folders.set(name, open(path, [...trail, real]));
      } else if (!kind && endsLikeImage(name)) warn(`left out ${path}: it is a symbolic link to nothing.`);
    }
    return { files, folders };
  }

  return open(root, [realpathSync(root)]);
}

function readEntries(location: string): Dirent[] {
  return reading(`the folder ${location}`, () => readdirSync(location, { withFileTypes: true }))
    .filter(({ name }) => !isJunk(name))
    .sort(byName);
}

function contains(outer: string, inner: string): boolean {
  return join(inner, sep).startsWith(join(outer, sep));
}
