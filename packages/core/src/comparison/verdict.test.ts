import { expect, it } from 'vitest';
import { verdictOn } from './verdict.js';

const result = (gain, more = {}) => ({
  baseline: 'a',
  with: ['x'],
  fusion: 'calibrated',
  gain,
  gainCi95: 0.001,
  gainClassCi95: 0.01,
  ...more,
});
const verdict = (ensembles, controlEnsembles = []) => verdictOn({ ensembles, controlEnsembles });

it('rests on the interval over classes', () => {
  expect(verdict([result(0.02)])).toBe('With calibrated fusion, x helps a (+2.00 ± 1.00 points).');
  expect(verdict([result(0.005)])).toContain('x does not help a');
  expect(verdict([result(-0.02)])).toContain('x makes a worse (-2.00');
});

it('does not pick the rule that came out best', () => {
  expect(verdict([result(0.05, { fusion: 'mean' }), result(0)])).toContain('does not help');
});

it('credits the encoder when the control gains as much', () => {
  expect(verdict([result(0.02)], [result(0.03)])).toContain('encoder');
  expect(verdict([result(0.02)], [result(0.01)])).not.toContain('encoder');
});
