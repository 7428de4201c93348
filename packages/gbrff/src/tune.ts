import type { Random } from '@fewfold/core/toolkit';
import type { Examples } from './inputs.js';
import { countCorrect } from './model.js';
import { type GbrffOptions, PARAMETERS, type Parameter, type Settings, settingsOf } from './options.js';
import { crossValidation } from './splits.js';
import { fitRounds } from './trainer.js';

const FOLDS = 5;
const DECADES = [0.01, 0.1, 1, 10, 100];

/** The paper's grid search. Options that are given stay as they are, and a tie goes to the larger values. */
export function tune(examples: Examples, options: GbrffOptions, random: Random): Settings {
  const { cols } = examples.rows;
  const base = settingsOf(options, cols);
  const grid = {
    gamma: [1 / 4, 1 / 2, 1, 2, 4].map((factor) => factor / cols),
    lambda: [0, 1 / 32, 1 / 16, 1 / 8, 1 / 4],
    beta: DECADES,
    cost: DECADES,
  };
  const values = (name: Parameter) =>
    options[name] === undefined && PARAMETERS[base.variant].includes(name) ? grid[name] : [base[name]];
  const points = values('gamma').flatMap((gamma) =>
    values('lambda').flatMap((lambda) => values('beta').map((beta) => ({ ...base, gamma, lambda, beta }))),
  );
  const costs = values('cost');
  const correct = new Array<number>(points.length * costs.length).fill(0);
  for (const [training, validation] of crossValidation(examples, FOLDS, random)) {
    for (const [p, point] of points.entries()) {
      const withCost = fitRounds(training, point);
      for (const [c, cost] of costs.entries())
        correct[p * costs.length + c] += countCorrect(withCost(cost), validation);
    }
  }
  const best = correct.lastIndexOf(Math.max(...correct));
  return { ...points[Math.floor(best / costs.length)], cost: costs[best % costs.length] };
}
