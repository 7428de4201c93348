import type { TabularMethod, TabularOptions } from '@fewfold/app';
import { FIFTEEN, METHODS, mean, measure, percent, printHeader, printRow } from './sets.js';

const SPLITS = 10;
const BUDGETS = [20, 100, 200, 1000];

/** The supplement's comparisons, with default parameters, as means over the 15 sets. */
export async function printFindings(threads: number | undefined): Promise<void> {
  const overSets = async (options: Partial<TabularOptions>) => {
    const results: TabularMethod[] = [];
    for (const set of FIFTEEN) results.push(...(await measure(set, { ...options, splits: SPLITS, threads })));
    return {
      rounds: results[0].byRounds.map(({ rounds }) => rounds),
      curve: results[0].byRounds.map((_, i) => mean(results.map(({ byRounds }) => byRounds[i].accuracy))),
      milliseconds: 1000 * mean(results.map(({ fitSeconds }) => fitSeconds)),
    };
  };

  const rows: [string, Partial<TabularOptions>][] = METHODS.map((name) => [
    name.toUpperCase(),
    { method: name },
  ]);
  rows.splice(3, 0, ['GBRFF1, K = 1', { method: 'gbrff1', frequencies: 1 }]);
  for (const [index, [name, options]] of rows.entries()) {
    const { rounds, curve, milliseconds } = await overSets(options);
    if (index === 0) printHeader(['Rounds T', ...rounds, 'Fit at 100, ms']);
    printRow([name, ...curve.map((accuracy) => percent(accuracy)), milliseconds.toFixed(1)]);
  }

  printHeader(['GBRFF1, T × K', ...BUDGETS]);
  for (const frequencies of [1, 10, 20]) {
    const { rounds, curve } = await overSets({
      method: 'gbrff1',
      frequencies,
      rounds: 1000 / frequencies,
    });
    printRow([
      `K = ${frequencies}`,
      ...BUDGETS.map((budget) => percent(curve[rounds.indexOf(budget / frequencies)])),
    ]);
  }
}
