import { join } from 'node:path';
import { type TabularMethod, type TabularOptions, tabular } from '@fewfold/app';

/** Test accuracy in % of PBRFF, GBRFF1 and GBRFF2: Gautheron et al., ECML-PKDD 2020, Table 2. */
export const PUBLISHED: Record<string, readonly (number | undefined)[]> = {
  wine: [98.1, 98.3, 98.5],
  sonar: [76.7, 81.8, 83.0],
  newthyroid: [96.5, 95.3, 96.9],
  heart: [85.4, 83.6, 83.1],
  bupa: [69.0, 70.3, 71.2],
  iono: [94.2, 88.2, 89.2],
  wdbc: [96.5, 96.8, 97.3],
  balance: [98.9, 97.7, 97.7],
  australian: [84.6, 86.7, 86.9],
  pima: [76.1, 76.5, 77.1],
  vehicle: [96.5, 96.3, 97.1],
  german: [72.4, 73.7, 74.0],
  splice: [83.5, 83.9, 92.4],
  spambase: [91.6, 90.7, 92.8],
  occupancy: [98.9, 98.8, 98.9],
  bankmarketing: [undefined, 89.7, 90.0],
};

/** The paper's means leave out bankmarketing. */
export const FIFTEEN = Object.keys(PUBLISHED).slice(0, 15);

export const METHODS = ['pbrff', 'gbrff0.5', 'gbrff1', 'gbrff1.5', 'gbrff2'] as const;

/** Each method's result on one set, in the order of `options.method`. */
export async function measure(set: string, options: Partial<TabularOptions>): Promise<TabularMethod[]> {
  const data = join(process.env.FEWFOLD_SHARED ?? '', 'data', 'uci', `${set}.csv`);
  return Object.values((await tabular({ ...options, data, label: 'label' })).methods);
}

export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value) / values.length;
}

export function percent(fraction: number, digits = 1): string {
  return (100 * fraction).toFixed(digits);
}

export function printRow(cells: readonly (string | number)[]): void {
  console.log(`| ${cells.join(' | ')} |`);
}

export function printHeader(cells: readonly (string | number)[]): void {
  console.log();
  printRow(cells);
  console.log(`|---${'|--:'.repeat(cells.length - 1)}|`);
}
