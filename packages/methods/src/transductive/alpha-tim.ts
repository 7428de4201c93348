// α-TIM (Veilleux, Boudiaf, Piantanida and Ben Ayed, 2021). It is TIM with Tsallis's entropy, (1 − Σ p^α) / (α − 1),
// which objects far less than Shannon's when a class has few queries.
import { transductiveType } from './method.js';
import { ADAM, maximiseInformation, type TimSettings, timSettings } from './tim.js';

export const alphaTim = transductiveType<TimSettings & { alpha: number }>({
  settings: {
    ...timSettings,
    alpha: { type: 'number', exclusiveMinimum: 1, description: 'The order of the entropy.' },
  },
  grid: { alpha: [2, 3, 5, 7, 10] },
  authors: {
    normalize: 'unit',
    scoreKind: 'logits',
    defaults: (shot) => ({
      ...ADAM,
      scale: 7.5,
      supportWeight: 1,
      marginalWeight: 1,
      conditionalWeight: 1,
      alpha: shot === 1 ? 2 : shot < 5 ? 5 : 7,
    }),
    run: (batch, { alpha, ...settings }) =>
      maximiseInformation(
        batch,
        settings,
        (p) => (-alpha * p ** (alpha - 1)) / (alpha - 1),
        'squared-euclidean',
      ),
  },
});
