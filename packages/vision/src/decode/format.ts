// Image formats by their first bytes. A file's ending is only a hint, and often a wrong one.

export type Format = 'jpeg' | 'png' | 'webp' | 'tiff' | 'gif' | 'bmp' | 'avif' | 'heic';

/** As many bytes as `formatOf` reads. */
export const SIGNATURE_BYTES = 32;

/** Patterns over the bytes in hexadecimal. */
const SIGNATURES: [Format, RegExp][] = [
  ['png', /^89504e470d0a1a0a/],
  ['jpeg', /^ffd8ff/],
  ['webp', /^52494646.{8}57454250/],
  ['tiff', /^(49492[ab]00|4d4d002[ab])/],
  ['gif', /^474946383[79]61/],
  ['bmp', /^424d.{26}000000/],
  ['avif', /^.{8}66747970(.{8})*617669(66|73)/], // ftyp, with the brand avif or avis
  ['heic', /^.{8}66747970(686569|686576|6d696631|6d736631)/], // ftyp, then hei…, hev…, mif1 or msf1
];

export function formatOf(bytes: Uint8Array): Format | undefined {
  const head = Buffer.from(bytes.subarray(0, SIGNATURE_BYTES)).toString('hex');
  return SIGNATURES.find(([, pattern]) => pattern.test(head))?.[0];
}
