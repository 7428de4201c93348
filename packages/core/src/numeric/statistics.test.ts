import { expect, it } from 'vitest';
import { areaUnderRoc, halfWidth95, Moments, wilsonInterval } from './statistics.js';

it("gives Student's half-widths, as tabled", () => {
  const tabled = { 1: 12.706, 6: 2.447, 19: 2.093, 999: 1.962 };
  for (const [freedom, t] of Object.entries(tabled))
    expect(halfWidth95(1, Number(freedom))).toBeCloseTo(t, 3);
  const moments = new Moments();
  for (const value of [2, 4, 4, 6]) moments.add(value);
  expect([moments.mean, moments.ci95]).toEqual([4, expect.closeTo(3.1824 * Math.sqrt(8 / 3 / 4), 4)]);
});

it('counts a tie as half in the area under the ROC curve', () => {
  expect(areaUnderRoc([3, 2, 10], [2, 1])).toBeCloseTo(5.5 / 6);
});

it("gives Wilson's interval", () => {
  expect(wilsonInterval(8, 10)).toEqual([expect.closeTo(0.4902, 4), expect.closeTo(0.9433, 4)]);
  expect(wilsonInterval(10, 10)[0]).toBeCloseTo(0.7225, 4);
});
