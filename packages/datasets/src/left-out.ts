// What a folder holds that is not read, said in a warning or in the reason for a refusal.
import { extname } from 'node:path';
import { groupBy, InputError, listSome } from '@fewfold/core';
import type { Example } from './examples.js';
import { type DataFile, type Folder, type Warn, warnOf } from './folder.js';

const UNREAD_IMAGE =
  /\.(dcm|dicom|nii(\.gz)?|nrrd|mha|fits?|jxl|jp2|j2k|exr|hdr|pfm|pam|tga|pcx|psd|svg|dng|cr[23]|nef|arw|raf|orf|rw2|npy)$/i;
const HEIC = /\.hei[cf]$/i;
const PICKLE = /\.(pkl|pickle|pckl)$/i;
const CONTAINER = /\.(zip|tar|t?gz|bz2|xz|7z|rar|arrow|h5|hdf5|mat|tfrecords?|mdb|pth?|npz)$|-ubyte$/i;

export function warnOfUnread(root: Folder, warn: Warn): void {
  const twins: string[] = [];
  for (const { name, path, within } of root.filesBelow(HEIC))
    if (within.folder.hasConverted(name)) twins.push(path);
  warnOf(warn, twins, `left out HEIC files of ${root.location} that have a converted copy beside them`);
  const unread = unreadTypes(root);
  if (unread) warn(`left out images of ${root.location} ${unread}`);
}

export function warnOfUnlisted(root: Folder, examples: readonly Example[], warn: Warn): void {
  const rest = unlisted(root, examples);
  warnOf(warn, rest, `left out images of ${root.location} that no table gives a class`);
}

export function warnOfOverruled({ location }: DataFile, warn: Warn): void {
  warn(
    `the folders are taken as the classes, but ${location} gives others. To use those, name it as the dataset.`,
  );
}

/** The names of the images below `root` that are in none of the examples. */
export function unlisted(root: Folder, examples: readonly Example[]): string[] {
  const names = new Set(examples.map(({ image }) => (image.whole ?? image).name));
  return root.imagesBelow().flatMap(({ name }) => (names.has(name) ? [] : name));
}

/** For a folder in which no image can be read. */
export function nothingToRead(root: Folder): InputError {
  const namesLike = (kind: RegExp) => root.filesBelow(kind).map(({ name }) => name);
  const pickles = namesLike(PICKLE);
  if (pickles.length > 0) return pickled(root.location, `holds Python pickles (${listSome(pickles, 3)})`);
  const unread = unreadTypes(root);
  if (unread) return new InputError(`${root.location} holds images ${unread}`);
  const containers = namesLike(CONTAINER);
  return new InputError(
    containers.length > 0
      ? `${root.location} holds only packed data (${listSome(containers, 3)}). Name a .zip or an .npz itself, and unpack any other into image files.`
      : `${root.location} holds no images, hidden files aside. A dataset has a folder of images for each class.`,
  );
}

export function refusePickle(path: string): void {
  if (PICKLE.test(path)) throw pickled(path, 'is a Python pickle');
}

export function pickled(path: string, fault: string): InputError {
  const quoted = process.platform === 'win32' ? `"${path}"` : path.replace(/[^\p{L}\p{N}_./:-]/gu, '\\$&');
  return new InputError(
    `${path} ${fault}, which only Python can read. Convert with the helper of docs/export.md, and use the folder it writes:\n` +
      `  python -m fewfold_export convert ${quoted} --out converted`,
  );
}

/** The end of a sentence on the images that are not read, if there are any. It counts them, as in "12 .dcm, 1 .svg". */
function unreadTypes(root: Folder): string | undefined {
  const typeOf = ({ name }: DataFile) => extname(name.toLowerCase().replace(/\.gz$/, ''));
  const types = groupBy(root.filesBelow(UNREAD_IMAGE), typeOf);
  const counts = Array.from(types, ([type, { length }]) => `${length} ${type}`).join(', ');
  return counts && `whose type is not read: ${counts}. Convert them to PNG or TIFF.`;
}
