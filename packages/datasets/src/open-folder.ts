import { readdirSync, realpathSync, statSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import { attempt, memo, once } from '@fewfold/core';
import { type Contents, Folder, type Place, type Warn } from './folder.js';
import { fileSource, type ImageSource } from './images/image-source.js';
import { checkCount } from './limits.js';
import { byName, cleanPath, endsLikeImage, isJunk, toNfc } from './names.js';
import { reading } from './read-file.js';
import { listZip } from './zip/zip-directory.js';

/** A folder on disk, or a zip. */
export function openFolder(path: string, warn: Warn): Folder {
  return statSync(path).isDirectory() ? openDiskFolder(path, warn) : openZip(path, warn);
}

/** Each folder below the root is read when it is first looked into. Symbolic links are followed. */
function openDiskFolder(root: string, warn: Warn): Folder {
  let count = 0;

  /** `trail` holds the real path of each folder from the root down to this one. */
  function open(location: string, trail = [realpathSync(location)]): Folder {
    const contents = once(() => read(location, trail));
    const reached = new Map<string, Place | null>();
    const outside = (path: string) => memo(reached, path, () => reach(location, path));
    return new Folder(location, contents, outside);
  }

  function reach(from: string, path: string): Place | null {
    const target = resolve(from, path);
    if (!attempt(() => statSync(target))?.isDirectory()) return null;
    return { path: cleanPath(relative(from, target)), folder: open(target) };
  }

  function read(location: string, trail: readonly string[]): Contents {
    const all = reading(`the folder ${location}`, () => readdirSync(location, { withFileTypes: true }));
    const entries = all.filter(({ name }) => !isJunk(name)).sort(byName);
    count += entries.length;
    checkCount(count, 'files', root);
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
      } else if (kind?.isFile()) files.set(name, fileSource(path, name));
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

  return open(root);
}

function contains(outer: string, inner: string): boolean {
  return join(inner, sep).startsWith(join(outer, sep));
}

function openZip(path: string, warn: Warn): Folder {
  const root = emptyFolder(path);
  const descend = (parent: Folder, name: string) =>
    memo(parent.folders, name, () => emptyFolder(`${parent.location}/${name}`));
  const known = new Map<string, Folder | null>();
  for (const entry of listZip(path, warn)) {
    const name = toNfc(entry.name).replaceAll('\\', '/'); // Windows PowerShell writes backslashes
    const cut = name.lastIndexOf('/') + 1;
    const [folderPath, fileName] = [name.slice(0, cut), name.slice(cut)];
    if (fileName === '' || isJunk(fileName)) continue;
    const folder = memo(known, folderPath, () => {
      const parts = cleanPath(folderPath).split('/').filter(Boolean);
      return parts.some(isJunk) ? null : parts.reduce(descend, root);
    });
    folder?.files.set(fileName, entry);
  }
  return root;
}

function emptyFolder(location: string): Folder {
  const contents = { files: new Map(), folders: new Map() };
  return new Folder(location, () => contents);
}
