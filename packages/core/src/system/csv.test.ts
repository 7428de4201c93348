import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { csvLine, withoutEscapes } from './csv.js';

describe('csvLine', () => {
  it('leaves plain names and numbers as they are', () => {
    expect(csvLine(['red fox', 'a-b/c.png', -0.5, 3])).toBe('red fox,a-b/c.png,-0.5,3\n');
  });

  it('is read back by a CSV parser, whatever separators, quotes and line ends the text holds', () => {
    const text = fc.string({ unit: fc.constantFrom(...'aé ,;"\t\r\n') });
    fc.assert(
      fc.property(fc.array(text, { minLength: 2 }), (cells) => {
        expect(parse(csvLine(cells))).toEqual([cells]);
      }),
    );
  });

  it.each([
    ['=1+1', "'=1+1"],
    ['+1', "'+1"],
    ['-x', "'-x"],
    ['@SUM(A1)', "'@SUM(A1)"],
    [' =1', "' =1"],
    ['a;=1', `"a;'=1"`],
    ['\t=1', `"'\t'=1"`],
  ])('keeps %j from being a formula', (text, cell) => {
    expect(csvLine([text])).toBe(`${cell}\n`);
    expect(withoutEscapes(parse(cell)[0][0])).toBe(text);
  });
});
