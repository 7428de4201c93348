import { isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';

/** What editors and spreadsheets save. With more on offer, short Western texts are taken for other code pages. */
const includeEncodings = ['utf-16', 'utf-16-le', 'utf-16-be', 'cp1252'];

/** The one place where a user's bytes become text. */
export function decodeText(bytes: Uint8Array): string {
  // The detector takes a tenth of a second to load, which plain UTF-8 is spared.
  if (isUtf8(bytes) && !bytes.includes(0)) return new TextDecoder().decode(bytes);
  const require = createRequire(import.meta.url);
  const { chardet }: typeof import('jschardet') = require('jschardet');
  const { encoding } = chardet.detect(bytes, { includeEncodings });
  // What is not UTF-16 is UTF-8 if it can be. The detector reads only the start, and cannot tell.
  const other = isUtf8(bytes) ? 'utf-8' : 'cp1252';
  return require('iconv-lite').decode(bytes, encoding?.toLowerCase().startsWith('utf-16') ? encoding : other);
}
