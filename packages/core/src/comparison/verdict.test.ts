import { expect, it } from 'vitest';
import { overallVerdict, verdictOn } from './verdict.js';

const result = (gain, more = {}) => ({
  baseline: 'a',
  with: ['x'],
  fusion: 'calibrated',
  gain,
  gainCi95: 0.001,
  gainClassCi95: 0.01,
  ...more,
});
const verdict = (ensembles) => verdictOn({ ensembles, scorers: { x: { passes: 1 } } });

it('rests on the interval over classes', () => {
  expect(verdict([result(0.02)])).toBe('With calibrated fusion, x helps a (+2.00 ± 1.00 points).');
  expect(verdict([result(0.005)])).toContain('x does not help a');
  expect(verdict([result(-0.02)])).toContain('x makes a worse (-2.00');
});

it('rests on the interval over episodes on a target, and says so', () => {
  const loss = result(-0.035, { gainCi95: 0.007, gainClassCi95: 0.09, interval: 'episodes' });
  expect(verdict([loss])).toMatch(/x makes a worse \(-3.50 ± 0.70 points\).*interval over episodes/);
});

it('counts the outcomes of several runs in one sentence', () => {
  const over = (...gains) =>
    overallVerdict(gains.map((gain) => ({ ensembles: [result(gain)], scorers: {} })));
  expect(over(0.02, 0.005, -0.03, 0.04)).toBe(
    'With calibrated fusion, x helps a in 2 and makes a worse in 1 of the 4 tasks (-3.00 to +4.00 points).',
  );
  expect(over(0, 0.005)).toContain('does not help a by a clear margin in any of the 2 tasks');
});

it('does not pick the rule that came out best', () => {
  expect(verdict([result(0.05, { fusion: 'mean' }), result(0)])).toContain('does not help');
});

it.each([
  [{ centring: 0.155, encoder: 0.03, method: -0.001 }, "centring the baseline's own"],
  [{ centring: 0.01, encoder: 0.17, method: 0.004 }, "the plug-in's encoder"],
  [{ encoder: 0.01, method: 0.174 }, "the plug-in's method"],
])('credits the largest of %j', (credit, source) => {
  expect(verdict([result(0.184, { credit })])).toContain(`comes from ${source}`);
});

it('names the simplest thing over which there is no clear lead', () => {
  const leads = (overCentring, overControl, overBestMember) =>
    verdict([
      result(0.05, {
        overCentring,
        overControl,
        overBestMember,
        bestMember: 'x',
        passes: 2,
        overCentringClassCi95: 0.01,
        overControlClassCi95: 0.01,
        overBestMemberClassCi95: 0.01,
      }),
    ]);
  expect(leads(0.005, 0.005, 0.005)).toContain("a control that only centres the baseline's own embeddings");
  expect(leads(0.02, -0.02, 0.005)).toContain("the plug-in's encoder with a basic scorer (the control)");
  expect(leads(0.02, 0.02, 0.005)).toContain("x alone, with 1 of the ensemble's 2 forward passes");
  expect(leads(0.02, 0.02, 0.02)).not.toContain('simpler');
});

it('says which baselines a remark is about', () => {
  const credit = { encoder: 0.02, method: 0 };
  expect(verdict([result(0.02, { credit }), result(0, { baseline: 'b', credit })])).toContain(
    'For a, the largest',
  );
});
