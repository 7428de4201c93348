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

it('finds an accent of Windows-1252 far into a file', () => {
  const text = `${'a.jpg,cat\n'.repeat(30_000)}b.jpg,pâté\n`;
  expect(decodeText(Buffer.from(text, 'latin1')).slice(-5)).toBe('pâté\n');
});
