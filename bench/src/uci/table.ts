import { FIFTEEN, METHODS, mean, measure, PUBLISHED, percent, printHeader, printRow } from './sets.js';

/** These get fewer splits, and are tuned on a sample of their training rows. */
const LARGE = ['splice', 'spambase', 'occupancy', 'bankmarketing'];

/** All five variants, tuned, beside the paper's figures. */
export async function printTable(threads: number | undefined): Promise<void> {
  const names = METHODS.map((method) => method.toUpperCase());
  printHeader(['Set', ...names, 'Paper: PBRFF', 'GBRFF1', 'GBRFF2']);
  const accuracies: number[][] = [];
  for (const [set, published] of Object.entries(PUBLISHED)) {
    const effort = LARGE.includes(set) ? { splits: 4, tuneRows: 1500 } : { splits: 20, tune: true };
    const results = await measure(set, { method: METHODS, threads, ...effort });
    const ours = results.map(({ accuracy, sd }) => `${percent(accuracy)} ± ${percent(sd)}`);
    printRow([set, ...ours, ...published.map((value) => value?.toFixed(1) ?? '-')]);
    accuracies.push(results.map(({ accuracy }) => accuracy));
    if (set !== FIFTEEN.at(-1)) continue;
    const ourMeans = METHODS.map((_, m) => percent(mean(accuracies.map((row) => row[m])), 2));
    const paperMeans = published.map((_, m) =>
      mean(FIFTEEN.map((name) => PUBLISHED[name][m] ?? 0)).toFixed(1),
    );
    printRow(['Mean of these 15', ...ourMeans, ...paperMeans].map((cell) => `**${cell}**`));
  }
}
