import { InputError } from '@fewfold/core';

/** Well above real use. Past them, input is refused before it can fill the memory. */
export const LIMITS = {
  /** Room for a 200-megapixel phone photo. */
  pixels: 250_000_000,
  /** An image's width or height. JPEG can hold no more. */
  side: 65_535,
  /** Of one file or zip entry. */
  fileBytes: 2 ** 29,
  /** Of an array that is compressed, and so cannot be read in place. */
  arrayBytes: 2 ** 31 - 1,
  /** In one folder tree or zip. */
  files: 5_000_000,
} as const;

/** `holder` is what has so many `things`. */
export function checkCount(count: number, things: string, holder = 'it'): void {
  if (count > LIMITS.files)
    throw new InputError(
      `${holder} holds more than the limit of ${LIMITS.files} ${things}. Use a part of it.`,
    );
}

export function checkSize(bytes: number): void {
  if (bytes <= LIMITS.fileBytes) return;
  const [size, limit] = [bytes, LIMITS.fileBytes].map((count) => Math.ceil(count / 2 ** 20));
  throw new Error(`it holds ${size} MiB, and the limit is ${limit} MiB. Shrink it or remove it.`);
}
