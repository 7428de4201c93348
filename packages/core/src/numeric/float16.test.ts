import { expect, it } from 'vitest';
import { fromFloat16Bits, toFloat16Bits } from './float16.js';

it('reads the landmarks of half precision', () => {
  expect([0x3c00, 0xc000, 0x7bff, 0x0001, 0x7c00].map(fromFloat16Bits)).toEqual([
    1,
    -2,
    65504,
    2 ** -24,
    Number.POSITIVE_INFINITY,
  ]);
});

it('keeps every half, and rounds every midpoint to the even one', () => {
  const all = Array.from({ length: 0x7bff }, (_, bits) => bits);
  const middle = (bits) => (fromFloat16Bits(bits) + fromFloat16Bits(bits + 1)) / 2;
  expect(all.filter((bits) => toFloat16Bits(-fromFloat16Bits(bits)) !== (bits | 0x8000))).toEqual([]);
  expect(all.filter((bits) => toFloat16Bits(middle(bits)) !== bits + (bits % 2))).toEqual([]);
});
