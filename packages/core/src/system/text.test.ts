import { expect, it } from 'vitest';
import { decodeText } from './text.js';

it.each([
  ['utf8', 'file,label\na.jpg,café\n'],
  ['utf8', 'file,label\na.jpg,café\0\nb.jpg,naïve\n'],
  ['utf16le', 'file,label\na.jpg,cat\n'],
  ['latin1', 'file,label\na.jpg,café\n'],
] as const)('reads %s: %j', (encoding, text) => {
  expect(decodeText(Buffer.from(text, encoding))).toBe(text);
});
