// fewfold against the Python tools, on the same inputs and threads. Prints Markdown.
// Usage: FEWFOLD_SHARED=FOLDER FEWFOLD_PYTHON=PYTHON npm run bench -- [ROW…] [--threads 1] [--runs 5]
// A row is a file in bench/src/speed; harness/row.ts has its contract.
import { readdirSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { InputError, unknownName } from '@fewfold/core';
import { countOf, hardware, runMain, withBench } from './harness/environment.js';
import type { Contest, Measurement, Row } from './harness/row.js';
import { duration, markdownTable, median } from './harness/table.js';

const HEADER = ['Work', 'Tool', 'Time', 'Range', "÷ fewfold's", 'Accuracy', 'Peak memory'];

await runMain(async () => {
  const { positionals, values } = parseArgs({
    allowPositionals: true,
    options: { threads: { type: 'string', default: '1' }, runs: { type: 'string', default: '5' } },
  });
  const [threads, runs] = [countOf('threads', values.threads), countOf('runs', values.runs)];
  const lines: string[][] = [];
  try {
    for (const name of chooseRows(positionals)) {
      const { row }: { row: Row } = await import(`./speed/${name}.js`);
      await withBench(threads, async (bench) => {
        for (const contest of await row(bench)) lines.push(...(await hold(contest, runs)));
      });
    }
  } finally {
    // A row that fails does not cost the figures of those before it.
    if (lines.length > 0) {
      console.log(
        `${markdownTable(HEADER, lines)}\n\nMedians. Runs: ${runs}. Threads: ${threads}. ${hardware()}.`,
      );
    }
  }
});

function chooseRows(asked: readonly string[]): readonly string[] {
  const known = readdirSync(new URL('../src/speed', import.meta.url))
    .filter((file) => file.endsWith('.ts'))
    .map((file) => file.slice(0, -3));
  const unknown = asked.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new InputError(unknownName('row', unknown, known));
  return asked.length > 0 ? asked : known;
}

/** The sides take turns, so that a drift in the machine's speed falls on all alike. */
async function hold({ work, ours, peers }: Contest, runs: number): Promise<string[][]> {
  const sides = [ours, ...peers];
  const found: Measurement[][] = sides.map(() => []);
  for (let run = 1; run <= runs; run++) {
    for (const [i, side] of sides.entries()) {
      const measurement = await side.run();
      found[i].push(measurement);
      console.error(`${work}, run ${run} of ${runs}, ${side.name}: ${duration(measurement.seconds)}`);
    }
  }
  const times = found.map((measurements) => measurements.map(({ seconds }) => seconds));
  return sides.map(({ name }, i) => {
    const cell = (key: 'accuracy' | 'peakBytes', format: (value: number) => string) => {
      const values = found[i].flatMap((measurement) => measurement[key] ?? []);
      return values.length > 0 ? format(median(values)) : '';
    };
    return [
      i === 0 ? work : '',
      name,
      duration(median(times[i])),
      `${duration(Math.min(...times[i]))} to ${duration(Math.max(...times[i]))}`,
      i === 0 ? '' : `${(median(times[i]) / median(times[0])).toFixed(2)}x`,
      cell('accuracy', (share) => `${(100 * share).toFixed(2)}%`),
      cell('peakBytes', (bytes) => `${Math.round(bytes / 1e6)} MB`),
    ];
  });
}
