import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, toArrays } from '@fewfold/core';
import { expect, it } from 'vitest';
import { scratch } from '../../../test/support/scratch.js';
import { parseNumber } from './numbers.js';
import { readTable, type TableLayout } from './table.js';

const file = join(scratch(), 'table.csv');

async function read(content: string | Uint8Array, layout: Partial<TableLayout> = {}) {
  writeFileSync(file, content);
  const warnings: string[] = [];
  const { features, labels } = await readTable(file, { label: 'kind', ...layout }, (text) =>
    warnings.push(text),
  );
  return { features: toArrays(features), labels, warnings };
}

const PLAIN = 'a,b,kind\n0,0,fox\n1.5,-2000,café\n';
const utf16 = (text: string) => Buffer.from(text, 'utf16le');

it.each<[string, string | Uint8Array]>([
  ['commas', PLAIN],
  ['a byte-order mark and CRLF', `\ufeff${PLAIN.replaceAll('\n', '\r\n')}`],
  ['bare carriage returns', PLAIN.replaceAll('\n', '\r')],
  ['UTF-16 with tabs', utf16(`\ufeff${PLAIN.replaceAll(',', '\t')}`)],
  ['big-endian UTF-16 without a mark', utf16(PLAIN).swap16()],
  ['a Windows code page', Buffer.from(PLAIN, 'latin1')],
  ['UTF-16 without a mark', utf16(PLAIN)],
  ['big-endian UTF-16 with a mark', utf16(`\ufeff${PLAIN}`).swap16()],
  [
    'a code page after a long stretch of ASCII',
    Buffer.from(PLAIN.replace('fox', `fox${' '.repeat(3e5)}`), 'latin1'),
  ],
  ['a title that starts like a bitmap', `BMI survey\n${PLAIN}`],
  ['a title with an open quote', `"Field notes\n${PLAIN}`],
  ['a header cell of two lines', PLAIN.replace('a,', '"a\nin cm",')],
  ['a space after a closing quote', PLAIN.replace('fox', '"fox" ')],
  ['decomposed accents', PLAIN.normalize('NFD')],
  ['semicolons and decimal commas', 'sep=;\na;b;kind\n0;0;fox\n1,5;-2.000;café'],
  ['quoted decimal commas', 'a,b,kind\n0,0,fox\n"1,5",-2 000,café'],
  ['quotes, spaces and grouped thousands', '"a", "b", " Kind "\n0, 0, fox\n+1.5 , "-2,000", café'],
  ['title rows, one of which names the label', `Field notes, 2024\nTarget:,kind\n\n${PLAIN}`],
  ['blank rows and columns', ',a,b,kind,,\n,,,,,\n,0,0,fox,,\n\n,1.5,-2e3,café,,\n,,,,,\n'],
  ['the label first', 'kind,a,b\nfox,0,0\ncafé,150%,−2000'],
])('reads %s', async (_, content) => {
  expect(await read(content)).toEqual({
    features: [
      [0, 0],
      [1.5, -2000],
    ],
    labels: ['fox', 'café'],
    warnings: [],
  });
});

it.each([
  ['', 'the file is empty'],
  ['a,kind\n', 'no rows below the header'],
  ['1,2,fox\n3,4,owl', 'Add a header row'],
  ['Notes\na;b;kinds\n1;2;fox', 'unknown column "kind". Did you mean "kinds"?'],
  ['kind,kind,a\n1,2,3', 'two columns are named "kind"'],
  ['kind\nfox', 'no feature column'],
  ['Notes\n\na,b,kind\n1,2,fox\n\n3,,owl', 'row 6, column "b" is empty'],
  ['a,b,kind\n1,2,fox\n3,4', 'row 3, column "kind" is empty'],
  ['a,b,kind\n1,n/a,fox', 'row 2, column "b": "n/a" is not a number'],
  ['a,b,kind\n1,1e99,fox', 'row 2, column "b": "1e99" is beyond'],
  ['a,b,kind\n1,5,2,fox', 'row 2 has more cells than the header'],
  ['a;b;kind\n1,5;2.5;fox', 'row 2, column "b": "2.5" does not have the decimal mark ","'],
  ['a;b;kind\n1;1.234;fox', 'row 2, column "b": "1.234" may be 1.234 or 1234'],
  ['a,b,kind\n1,"1,234",fox', '"1,234" may be 1234 or 1.234'],
  ['a,b,kind\n1,2,"fox\n3,4,owl', 'not valid CSV'],
  ['PK\x03\x04', 'Save the sheet as CSV'],
])('refuses %j', async (content, message) => {
  await expect(read(content)).rejects.toThrow(InputError);
  await expect(read(content)).rejects.toThrow(message);
});

it('reads an ambiguous number by the mark that it is given', async () => {
  const content = 'a;kind\n0;fox\n1,250;owl';
  expect((await read(content, { decimal: ',' })).features[1]).toEqual([1.25]);
  expect((await read(content, { decimal: '.' })).features[1]).toEqual([1250]);
});

it('leaves out named columns, and an unnamed index with a warning', async () => {
  expect(await read(',id,a,kind\n0,x,0,fox\n1,y,5,owl', { ignore: ['ID'] })).toMatchObject({
    features: [[0], [5]],
    warnings: ['column 1 has no name, and is left out.'],
  });
  await expect(read(PLAIN, { ignore: ['id'] })).rejects.toThrow('unknown column "id"');
});

it('keeps the seconds between timestamps, which float32 alone would lose', async () => {
  expect((await read('t,kind\n1700000000,fox\n1700000001,owl')).features).toEqual([[0], [1]]);
});

it.each(['0x10', 'Infinity', '.', '-', 'e5', '1.2.3', '12,34', '2024-01-02', '1 2'])(
  'takes %j for no number',
  (cell) => {
    expect(parseNumber(cell, '.')).toBeNaN();
  },
);
