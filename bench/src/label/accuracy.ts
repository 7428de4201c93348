import { join } from 'node:path';
import { init, label, predict } from '@fewfold/app';
import {
  createRandom,
  csvLine,
  meanOf,
  type Random,
  type Split,
  sha256,
  writeAtomically,
} from '@fewfold/core';
import { openDataset, readSource, sourceOf } from '@fewfold/datasets';
import type { Bench } from '../harness/row.js';
import { markdownTable } from '../harness/table.js';
import { answerPage } from './page.js';

const HEADER = [
  'Names',
  'At random',
  'With `--unlabelled`',
  '`--next`',
  'With `--unlabelled`',
  'The page, with `--unlabelled`',
  "The page's estimate",
];

interface Plan {
  readonly set: string;
  /** How many photos are named. */
  readonly budgets: readonly number[];
  /** How many are asked for at a time. */
  readonly batch: number;
  readonly piles: number;
}

/** Each pile is the set's train folder, with every class thinned at random. Accuracies are on its test folder. */
export async function accuracy(
  { scratch, shared, threads }: Bench,
  { set, budgets, batch, piles }: Plan,
): Promise<string> {
  const { train = [], test = [] } = await openDataset(shared(`data/${set}.zip`), { warn() {} });
  const truth = new Map<string, string>();
  const truthOf = (file: string) => truth.get(file.split(/[\\/]/).at(-1) as string) as string;
  /** Under names that tell nothing, and that sort the classes in no order. */
  const saved = (folder: string, classes: Split): string[] =>
    classes.flatMap(({ name, images }) =>
      images.map(sourceOf).map((source) => {
        const file = `${sha256(source.name).slice(0, 12)}.jpg`;
        truth.set(file, name);
        writeAtomically(join(scratch, set, folder, file), readSource(source));
        return `${folder}/${file}`;
      }),
    );
  saved('test', test);
  const common = { config: join(scratch, set, 'adapters.json'), threads };
  await init({ ...common, support: join(scratch, set, 'test') });

  const figures = budgets.map((): Float32Array[] => []);
  for (let seed = 0; seed < piles; seed++) {
    const random = createRandom(seed, 'pile');
    const files = random.shuffle(saved(`pile-${seed}`, thinned(train, random)));
    const [pile, labels, ofPage] = ['', '.csv', '-page.csv'].map((end) =>
      join(scratch, set, `pile-${seed}${end}`),
    );
    const write = (named: readonly string[]) =>
      writeAtomically(
        labels,
        [['file', 'label'], ...named.map((file) => [file, truthOf(file)])].map(csvLine).join(''),
      );
    const tested = async (support: string, unlabelled?: string): Promise<number> => {
      const { predictions } = await predict({
        ...common,
        support,
        unlabelled,
        images: [join(scratch, set, 'test')],
      });
      return predictions.filter(({ file, label }) => label === truthOf(file)).length / predictions.length;
    };
    const asked: string[] = [];
    for (const [i, budget] of budgets.entries()) {
      write(files.slice(0, budget));
      const atRandom = [await tested(labels), await tested(labels, pile)];
      for (write(asked); asked.length < budget; write(asked)) {
        const { next } = await label({
          ...common,
          pile,
          labels,
          next: Math.min(batch, budget - asked.length),
        });
        asked.push(...next.map(({ file }) => file));
      }
      const chosen = [await tested(labels), await tested(labels, pile)];
      const { state } = await answerPage(
        { ...common, pile, labels: ofPage },
        budget - (budgets[i - 1] ?? 0),
        truthOf,
      );
      const row = [...atRandom, ...chosen, await tested(ofPage, pile), Number(state.accuracy?.value)];
      figures[i].push(Float32Array.from(row));
      console.error(`${set}, pile ${seed + 1}, ${budget} names: ${row.map(percent).join(' ')}`);
    }
  }
  const rows = budgets.map((budget, i) => [`${budget}`, ...Array.from(meanOf(figures[i]), percent)]);
  return `${set}, means of ${piles} piles\n\n${markdownTable(HEADER, rows)}`;
}

function thinned(classes: Split, random: Random): Split {
  return classes.map(({ name, images }) => {
    const kept = Math.round(images.length * (0.3 + 0.7 * random.next()));
    return { name, images: random.sample(images.length, kept).map((i) => images[i]) };
  });
}

function percent(share: number): string {
  return (100 * share).toFixed(1);
}
