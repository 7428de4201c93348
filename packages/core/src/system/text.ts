/** Decodes by the byte-order mark, or as `unmarked` where there is none. Gives nothing if the bytes do not fit. */
export function decodeUnicode(bytes: Buffer, unmarked = 'utf-8'): string | undefined {
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)] ?? unmarked;
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

/** What is not Unicode is taken for Windows-1252, which is Excel's plain "CSV". */
export function decodeSpreadsheet(bytes: Buffer, unmarked?: string): string {
  return decodeUnicode(bytes, unmarked) ?? new TextDecoder('windows-1252').decode(bytes);
}
