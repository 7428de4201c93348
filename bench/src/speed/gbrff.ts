// Both sides have default parameters and the same five 70/30 splits. Time and accuracy are means over the splits,
// after one fit that is not timed.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fitGbrff } from '@fewfold/app';
import { createRandom, matrix } from '@fewfold/core';
import { parse } from 'csv-parse/sync';
import { writeNpy } from '../harness/npy.js';
import { type Bench, type Contest, type Measurement, type Row, timed } from '../harness/row.js';

const SPLITS = 5;

export const row: Row = async (bench) => ['wdbc', 'spambase'].map((name) => contestOn(name, bench));

function contestOn(name: string, { shared, scratch, peer }: Bench): Contest {
  const table = parse(readFileSync(shared('data', 'uci', `${name}.csv`)), { from: 2 }).map((cells) =>
    cells.map(Number),
  );
  const cols = table[0].length - 1; // the label is last
  const cut = Math.round(0.7 * table.length);
  const random = createRandom(0, name);
  const files: string[] = [];
  const splits = Array.from({ length: SPLITS }, (_, split) => {
    random.shuffle(table);
    files.push(join(scratch, `${name}-${split}.npy`));
    writeNpy(files[split], Float32Array.from(table.flat()), [table.length, cols + 1]);
    return [table.slice(0, cut), table.slice(cut)].map((part) => ({
      rows: matrix(part.length, cols, (i, col) => part[i][col]),
      labels: part.map((values) => values[cols]),
    }));
  });
  const run = async (): Promise<Measurement> => {
    fitGbrff(splits[0][0].rows, splits[0][0].labels);
    let [total, right] = [0, 0];
    for (const [training, test] of splits) {
      const { seconds, result } = await timed(() => fitGbrff(training.rows, training.labels));
      total += seconds;
      right += result.predict(test.rows).filter((label, i) => label === test.labels[i]).length;
    }
    return { seconds: total / SPLITS, accuracy: right / (SPLITS * (table.length - cut)) };
  };
  return {
    work: `Fit GBRFF2, 100 rounds, on ${name} (${cut} x ${cols})`,
    ours: { name: 'fewfold', run },
    peers: [{ name: 'LightGBM, 100 trees', run: () => peer('gbrff.py', '--train-rows', cut, ...files) }],
  };
}
