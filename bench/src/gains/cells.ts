import type { ComparisonRun, EnsembleResult } from '@fewfold/app';

export const percent = (fraction: number): string => (100 * fraction).toFixed(1);

export const points = (fraction: number): string =>
  `${fraction < 0 ? '−' : '+'}${Math.abs(100 * fraction).toFixed(2)}`;

/** With the interval over episodes, then over classes. */
export function gainCell({ gain, gainCi95, gainClassCi95 }: EnsembleResult): string {
  return `${points(gain)} ± ${(100 * gainCi95).toFixed(2)} / ${percent(gainClassCi95)}`;
}

export const taskCell = ({ way, shot }: Pick<ComparisonRun, 'way' | 'shot'>): string =>
  `${way}-way ${shot}-shot`;
