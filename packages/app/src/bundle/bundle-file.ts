// A bundle is one file:  "FEWFOLD\n" | uint32 format version | SHA-256 of the rest, in hex | the contents, packed.
// Nothing in it is ever run, imported or written to the disk.
import { constants, statSync } from 'node:fs';
import { copyFile, readFile } from 'node:fs/promises';
import { fileFault, InputError, pack, type Reporter, sha256, unpack, writeAtomically } from '@fewfold/core';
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

export function readBundleFile(path: string | URL): Promise<Buffer> {
  return readFile(path).catch((cause) => {
    throw new InputError(`cannot read the bundle ${path}: ${fileFault(cause)}.`, { cause });
  });
}

export async function readBundle(source: string | URL | Uint8Array): Promise<BundleContents> {
  const isBytes = source instanceof Uint8Array;
  const name = isBytes ? 'the bundle' : `the bundle ${source}`;
  const file = isBytes
    ? Buffer.from(source.buffer, source.byteOffset, source.byteLength)
    : await readBundleFile(source);
  const version = versionOf(file);
  if (version === undefined)
    throw new InputError(`${name} is not a fewfold bundle. Make one with "fewfold bundle".`);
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

/** It is 0 for a bundle that is cut short before its version. */
function versionOf(file: Buffer): number | undefined {
  if (!MAGIC.startsWith(file.toString('latin1', 0, VERSION_AT))) return undefined;
  return file.length >= CHECKSUM_AT ? file.readUInt32LE(VERSION_AT) : 0;
}

/**
 * A bundle of format 1 may be the only copy of its photos, and a later format has no place for them. If one is at
 * `path`, this copies it to PATH.v1, with its permissions, and never over another file.
 */
export async function keepPhotos(path: string, { warn }: Reporter): Promise<void> {
  const content = statSync(path, { throwIfNoEntry: false })?.isFile() && (await readFile(path));
  if (!content || versionOf(content) !== 1) return;
  for (let attempt = 1; ; attempt++) {
    const copy = attempt === 1 ? `${path}.v1` : `${path}.v1-${attempt}`;
    const other = await copyFile(path, copy, constants.COPYFILE_EXCL).catch((cause) => {
      if (cause.code === 'EEXIST') return readFile(copy).catch(() => Buffer.of());
      throw new InputError(`cannot write ${copy}: ${fileFault(cause)}.`, { cause });
    });
    if (!other || other.equals(content))
      return warn(`the bundle of format 1, which holds photos, is kept as ${copy}.`);
  }
}
