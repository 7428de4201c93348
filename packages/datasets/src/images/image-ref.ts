import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { inspect } from 'node:util';
import { type ImageRef, InputError, setGroup } from '@fewfold/core';
import { boxIn, fileAndBox } from './box.js';
import { digestSource, fileSource, type ImageSource, type Raster } from './image-source.js';

/** The source sits in private fields, which neither JSON nor the console shows, so a label cannot leak. */
class SourcedRef implements ImageRef {
  readonly id!: number;
  readonly #source: ImageSource;
  #digest: string | undefined;

  constructor(source: ImageSource) {
    this.#source = source;
    if (source.group !== undefined) setGroup(this, source.group);
    const part = source.box ? `#${source.box}` : '';
    if (source.kind === 'file') this.id = hash53(source.path + part, 0, source.rotation);
    else if ('offset' in source) this.id = hash53(source.path + part, source.offset, source.rotation);
    // Few scorers read an id, and an upload is not hashed until one does.
    else
      Object.defineProperty(this, 'id', {
        enumerable: true,
        get: () => hash53(SourcedRef.digestOf(this), 0),
      });
  }

  static sourceOf(ref: ImageRef): ImageSource {
    if (typeof ref === 'object' && ref !== null && #source in ref) return ref.#source;
    throw new InputError(
      `${inspect(ref, { depth: 0 })} is not an image reference. Pass on the object that you were given, not a copy.`,
    );
  }

  /** `digestSource`, computed once for each reference. */
  static digestOf(ref: ImageRef): string {
    const source = SourcedRef.sourceOf(ref);
    const own = ref as SourcedRef;
    own.#digest ??= digestSource(source);
    return own.#digest;
  }

  /** Whether `digestOf` would cost nothing. */
  static hasDigest(ref: ImageRef): boolean {
    return #digest in ref && ref.#digest !== undefined;
  }

  /** Takes a digest from an earlier run on trust, which spares reading the image. */
  static adoptDigest(ref: ImageRef, digest: string): void {
    (ref as SourcedRef).#digest ??= digest;
  }
}

export const { sourceOf, digestOf, hasDigest, adoptDigest } = SourcedRef;

export function imageFromSource(source: ImageSource): ImageRef {
  return new SourcedRef(source);
}

/** `path` may end in a box, as in `cells.jpg#10,20,50,60`. The file is not opened until it is needed. */
export function imageFromFile(path: string): ImageRef {
  const { file, box } = fileAndBox(path);
  const onDisk = (name: string) => fileSource(resolve(name), name);
  return new SourcedRef(box && !existsSync(path) ? boxIn(onDisk(file), box) : onDisk(path));
}

/** An encoded image, such as an upload. The bytes are not copied, so leave them unchanged. */
export function imageFromBytes(bytes: Uint8Array, name = '(bytes in memory)'): ImageRef {
  return new SourcedRef({ kind: 'bytes', name, bytes });
}

export function imageFromRaster(raster: Raster, name = '(pixels in memory)'): ImageRef {
  const { width, height, channels, data } = raster;
  const sized = [width, height].every((side) => Number.isInteger(side) && side > 0);
  if (!sized || (channels !== 1 && channels !== 3) || data.length !== width * height * channels) {
    throw new InputError(
      `image "${name}" has ${data.length} bytes for ${width}x${height} pixels of ${channels} channels. ` +
        'Give 1 or 3 bytes for each pixel.',
    );
  }
  return new SourcedRef({ kind: 'raster', name, raster });
}

let hashed = { text: '', lanes: lanesOf('') };

/** Two multiplicative lanes, crossed and finished as in MurmurHash3. SHA-256 would double a listing's time. */
function hash53(text: string, offset: number, rotation = 0): number {
  if (text !== hashed.text) hashed = { text, lanes: lanesOf(text) }; // the entries of a zip share its path
  const high = Math.floor(offset / 2 ** 32) * 360 + rotation;
  const a = avalanche(avalanche(hashed.lanes[0] ^ offset) + hashed.lanes[1] + high);
  const b = avalanche(avalanche(hashed.lanes[1] + high) + a);
  return (b >>> 11) * 2 ** 32 + (a >>> 0);
}

function lanesOf(text: string): [number, number] {
  let [a, b] = [0x243f6a88, 0x13198a2e];
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    a = Math.imul(a ^ code, 0x9e3779b1);
    a ^= a >>> 15;
    b = Math.imul(b ^ code, 0x85ebca77);
    b ^= b >>> 13;
  }
  return [a, b];
}

function avalanche(value: number): number {
  let bits = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return bits ^ (bits >>> 16);
}
