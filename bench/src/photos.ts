// Whether the figures of `evaluate`, `--keep` and `audit` hold on new photos, with DINOv2-small, for docs/classify.md.
// Usage: FEWFOLD_SHARED=FOLDER npm run bench:photos -- [--only grocery|cifar] [--threads N]
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { audit, type Evaluation, evaluate, init } from '@fewfold/app';
import { createRandom, InputError, labelsOf, meanOf, type Split, writeAtomically } from '@fewfold/core';
import { openDataset, readSource, sourceOf } from '@fewfold/vision';
import { cifarSplit } from './harness/cifar.js';
import { countOf, runMain, shared, withBench } from './harness/environment.js';
import { markdownTable } from './harness/table.js';

const SCORERS = [
  'auto',
  'whitened:backbone',
  'linear',
  'centroid',
  'simforest:backbone:tuned',
  'gbrff:backbone:tuned',
];
const [SHOT, DRAWS, PLANTED] = [10, 4, 20];
const HEADER = ['Scorer', 'Estimate', 'Held out', 'Difference', 'Known kept', 'Strangers rejected'];

interface Photos {
  readonly support: Split;
  readonly test: Split;
}

await runMain(async () => {
  const { values } = parseArgs({
    options: { only: { type: 'string' }, threads: { type: 'string', default: '2' } },
  });
  const sets = Object.entries({ cifar, grocery }).filter(([name]) => name === (values.only ?? name));
  if (sets.length === 0) throw new InputError(`--only is grocery or cifar, not "${values.only}".`);
  await withBench(countOf('threads', values.threads), async ({ scratch, threads }) => {
    let folders = 0;
    const saved = (classes: Split): string => {
      const folder = join(scratch, `${folders++}`);
      for (const { name, images } of classes) {
        for (const source of images.map(sourceOf))
          writeAtomically(join(folder, name, source.name.replaceAll('/', '~')), readSource(source));
      }
      return folder;
    };
    const options = { config: join(scratch, 'adapters.json'), threads };
    for (const [name, drawsOf] of sets) {
      const draws = await drawsOf();
      await init({ ...options, support: saved(draws[0].support), force: true });
      const figures: Float32Array[][] = SCORERS.map(() => []);
      const groups: unknown[] = [];
      for (const { support, test } of draws) {
        const run = (more: object): Promise<Evaluation> => evaluate({ ...options, scorer: SCORERS, ...more });
        const estimate = await run({ support: saved(support) });
        const heldOut = await run({ support: saved(support), test: saved(test) });
        // Every fourth class is left out of the support set, so its test photos are strangers.
        const open = await run({ support: saved(support.filter((_, c) => c % 4 > 0)), test: saved(test) });
        groups.push(estimate.groups);
        for (const [i, scorer] of SCORERS.entries()) {
          const [promised, found] = [estimate, heldOut].map(({ scorers }) => scorers[scorer].accuracy);
          const { kept, rejected } = open.scorers[scorer].keep?.find(({ keep }) => keep === 0.9) ?? {};
          figures[i].push(Float32Array.of(promised, found, promised - found, Number(kept), Number(rejected)));
        }
      }
      const rows = SCORERS.map((scorer, i) => [
        scorer,
        ...[...meanOf(figures[i])].map((x) => (100 * x).toFixed(1)),
      ]);
      console.log(`${name}: ${groups.join(', ')} groups\n\n${markdownTable(HEADER, rows)}\n`);

      const found: number[] = [];
      for (let seed = 0; seed < 5; seed++) {
        const { labels } = await audit({
          ...options,
          support: saved(withWrongLabels(draws[0].support, seed)),
        });
        found.push(labels.slice(0, PLANTED).filter(({ file, label }) => !file.includes(`~${label}~`)).length);
      }
      console.log(`Of ${PLANTED} wrong labels, audit's first ${PLANTED} hold ${found.join(', ')}.\n`);
    }
  });
});

async function grocery(): Promise<Photos[]> {
  const { train = [], test = [] } = await openDataset(shared('data/grocery.zip'), { warn() {} });
  return [{ support: train, test }];
}

/** Independent photos: a random few of each test class, of which each part in turn is the support set. */
async function cifar(): Promise<Photos[]> {
  const random = createRandom(0, 'photos');
  const classes = (await cifarSplit('test')).map(({ name, images }) => ({
    name,
    images: random.sample(images.length, SHOT * DRAWS).map((i) => images[i]),
  }));
  return Array.from({ length: DRAWS }, (_, draw) => {
    const part = (isSupport: boolean): Split =>
      classes.map(({ name, images }) => ({
        name,
        images: images.filter((_, i) => (i % DRAWS === draw) === isSupport),
      }));
    return { support: part(true), test: part(false) };
  });
}

function withWrongLabels(classes: Split, seed: number): Split {
  const random = createRandom(seed, 'wrong labels');
  const images = classes.flatMap((each) => each.images);
  const labels = labelsOf(classes.map((each) => each.images));
  for (const i of random.sample(labels.length, PLANTED))
    labels[i] = (labels[i] + 1 + random.int(classes.length - 1)) % classes.length;
  return classes.map(({ name }, label) => ({ name, images: images.filter((_, i) => labels[i] === label) }));
}
