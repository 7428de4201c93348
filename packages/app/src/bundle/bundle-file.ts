// A bundle is one file:  "FEWFOLD\n" | uint32 format version | SHA-256 of the rest, in hex | the contents, packed.
// Nothing in it is ever run, imported or written to the disk.
import { readFile } from 'node:fs/promises';
import { fileFault, InputError, pack, sha256, unpack, writeAtomically } from '@fewfold/core';
import type { BundleContents, Format2 } from './format.js';

const MAGIC = 'FEWFOLD\n';
const FORMAT = { name: 'bundle', version: 3 };
const [VERSION_AT, CHECKSUM_AT, CONTENTS_AT] = [8, 12, 76];

/** Returns the size of the file. */
export function writeBundle(path: string, contents: Format2): number {
  const file = bundleBytes(contents);
  writeAtomically(path, file);
  return file.length;
}

export function bundleBytes(contents: Format2): Uint8Array {
  // Older releases can read a bundle that needs nothing new.
  const version = contents.recipes.some(({ modifiers }) => modifiers) ? 3 : 2;
  const packed = pack({ ...FORMAT, version }, contents);
  const header = Buffer.alloc(CONTENTS_AT);
  header.write(MAGIC);
  header.writeUInt32LE(version, VERSION_AT);
  header.write(sha256(packed), CHECKSUM_AT);
  return Buffer.concat([header, packed]);
}

export async function readBundle(source: string | URL | Uint8Array): Promise<BundleContents> {
  const name = source instanceof Uint8Array ? 'the bundle' : `the bundle ${source}`;
  const file =
    source instanceof Uint8Array
      ? Buffer.from(source.buffer, source.byteOffset, source.byteLength)
      : await readFile(source).catch((cause) => {
          throw new InputError(`cannot read ${name}: ${fileFault(cause)}.`, { cause });
        });
  if (!MAGIC.startsWith(file.toString('latin1', 0, VERSION_AT))) {
    throw new InputError(`${name} is not a fewfold bundle. Make one with "fewfold bundle".`);
  }
  const version = file.length >= CHECKSUM_AT ? file.readUInt32LE(VERSION_AT) : 0;
  if (version > FORMAT.version) {
    throw new InputError(
      `${name} has the newer format ${version}, and this release reads ${FORMAT.version}. Upgrade fewfold.`,
    );
  }
  const packed = file.subarray(CONTENTS_AT);
  if (file.toString('latin1', CHECKSUM_AT, CONTENTS_AT) !== sha256(packed)) {
    throw new InputError(
      `${name} is truncated or damaged: its checksum does not match. Copy or make it again.`,
    );
  }
  return unpack(FORMAT, packed);
}

/** Whether a file is a bundle of format 1. */
export function holdsPhotos(file: Buffer): boolean {
  return (
    file.length >= CHECKSUM_AT &&
    file.toString('latin1', 0, VERSION_AT) === MAGIC &&
    file.readUInt32LE(VERSION_AT) === 1
  );
}
