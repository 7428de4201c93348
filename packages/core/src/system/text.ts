import { isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';

const UTF_16 = ['utf-16', 'utf-16-le', 'utf-16-be'];

/** The one place where a user's bytes become text. */
export function decodeText(bytes: Uint8Array): string {
  // What editors and spreadsheets save besides UTF-16. With more on offer, short Western texts are taken for other
  // code pages. The detector reads only the start of a file, so it cannot choose between these two either.
  const narrow = isUtf8(bytes) ? 'utf-8' : 'cp1252';
  // The detector takes a tenth of a second to load, which plain UTF-8 is spared.
  if (narrow === 'utf-8' && !bytes.includes(0)) return new TextDecoder().decode(bytes);
  const require = createRequire(import.meta.url);
  const { chardet }: typeof import('jschardet') = require('jschardet');
  const { encoding } = chardet.detect(bytes, { includeEncodings: [...UTF_16, narrow] });
  return require('iconv-lite').decode(bytes, encoding ?? narrow);
}
