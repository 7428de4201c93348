// What a folder holds that is not read, said in a warning or in the reason for a refusal.
import { extname } from 'node:path';
import { groupBy, InputError, listSome } from '@fewfold/core';
import { type Folder, filesLike, hasConvertedTwin, type Warn, walk } from './folder.js';
import { joinPath } from './names.js';

const UNREAD_IMAGE =
  /\.(dcm|dicom|nii(\.gz)?|nrrd|mha|fits?|jxl|jp2|j2k|exr|hdr|pfm|pam|tga|pcx|psd|svg|dng|cr[23]|nef|arw|raf|orf|rw2|npy)$/i;
const PICKLE = /\.(pkl|pickle|pckl)$/i;
const CONTAINER = /\.(zip|tar|t?gz|bz2|xz|7z|rar|arrow|h5|hdf5|mat|tfrecords?|mdb|pth?|npz)$|-ubyte$/i;

export function warnOfUnread(root: Folder, warn: Warn): void {
  const twins: string[] = [];
  for (const { path, folder } of walk({ path: '', folder: root }))
    for (const name of folder.files.keys())
      if (hasConvertedTwin(name, folder)) twins.push(joinPath(path, name));
  if (twins.length > 0)
    warn(
      `left out HEIC files of ${root.location} that have a converted copy beside them: ${listSome(twins, 3)}.`,
    );
  const unread = countByType(filesLike(root, UNREAD_IMAGE));
  if (unread)
    warn(
      `left out images of ${root.location} whose type is not read: ${unread}. Convert them to PNG or TIFF.`,
    );
}

/** For a folder in which no image can be read. */
export function nothingToRead(root: Folder): InputError {
  const [unread, pickles, containers] = [UNREAD_IMAGE, PICKLE, CONTAINER].map((kind) =>
    filesLike(root, kind),
  );
  if (pickles.length > 0) return pickled(root.location, `holds Python pickles (${listSome(pickles, 3)})`);
  if (unread.length > 0) {
    return new InputError(
      `${root.location} holds images whose type is not read: ${countByType(unread)}. Convert them to PNG or TIFF.`,
    );
  }
  return new InputError(
    containers.length > 0
      ? `${root.location} holds only packed data (${listSome(containers, 3)}). Name a .zip or an .npz itself, and unpack any other into image files.`
      : `${root.location} holds no images, hidden files aside. A dataset has a folder of images for each class.`,
  );
}

export function refusePickle(path: string): void {
  if (PICKLE.test(path)) throw pickled(path, 'is a Python pickle');
}

function pickled(path: string, fault: string): InputError {
  const quoted = process.platform === 'win32' ? `"${path}"` : path.replace(/[^\p{L}\p{N}_./:-]/gu, '\\$&');
  return new InputError(
    `${path} ${fault}, which only Python can read. Convert with the helper of docs/export.md, and use the folder it writes:\n` +
      `  python -m fewfold_export convert ${quoted} --out converted`,
  );
}

/** "12 .dcm, 1 .svg". */
function countByType(names: readonly string[]): string {
  const types = groupBy(names, (name) => extname(name.toLowerCase().replace(/\.gz$/, '')));
  return Array.from(types, ([type, { length }]) => `${length} ${type}`).join(', ');
}
