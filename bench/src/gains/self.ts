// What `--with self` gains for every baseline, and what each of its ingredients brings.
import { join } from 'node:path';
import { type CompareOptions, compare, type EnsembleResult } from '@fewfold/app';
import { portableConfig, unpackCifar, writeWithFolder } from '../harness/cifar.js';
import { shared, withBench } from '../harness/environment.js';
import { markdownTable } from '../harness/table.js';
import { gainCell, percent, points } from './cells.js';

const TASK = { shot: [1, 5], episodes: 2000, fusion: 'calibrated' };
const CIFAR_BASELINES = ['protonet', 'feat', 'deepset', 'infopatch', 'protonet:resnet6', 'protonet:resnet18'];

/** Each adds to the one before. */
const STEPS = [
  ['Views', ['views']],
  ['Profiles and hubness', ['views', 'profiles']],
  ['Whitening', ['views', 'profiles', 'whitening']],
  ['Inner layers', ['views', 'profiles', 'whitening', 'layers']],
] as const;

/** These need one set of embeddings between them, which matters for a large encoder. */
const STEPS_WITH_LAYERS = [
  ['Views and inner layers', ['views', 'layers']],
  ['Whitening', ['views', 'layers', 'whitening']],
  ['Profiles and hubness', ['views', 'layers', 'whitening', 'profiles']],
] as const;

export async function selfTables(): Promise<string> {
  const config = (dataset: string) => shared('models', dataset, 'adapters.json');
  return [
    await baselineTable({ config: config('cifar-fs'), baseline: CIFAR_BASELINES }),
    await baselineTable({
      config: config('omniglot'),
      way: 20,
      query: 5,
      episodes: 1000,
      baseline: 'protonet,matchingnet,matchingnet-fce',
    }),
  ].join('\n\n');
}

export function ingredientTable(): Promise<string> {
  return withBench(1, ({ scratch }) =>
    ingredientsOf(shared('models/cifar-fs/adapters.json'), ['conv4', 'resnet6', 'resnet18'], scratch, {
      maxPerClass: 120,
    }),
  );
}

/** `path` is a configuration whose every encoder is measured. They are large, so the dataset is cut down. */
export function ownBackboneTable(path: string): Promise<string> {
  return withBench(1, async ({ scratch }) => {
    const data = await unpackCifar(join(scratch, 'data'), { train: 10, val: 25, test: 30 });
    return ingredientsOf(
      path,
      Object.keys(portableConfig(path).encoders ?? {}),
      scratch,
      { data },
      STEPS_WITH_LAYERS,
    );
  });
}

async function baselineTable(options: CompareOptions): Promise<string> {
  const { runs } = await compare({ ...TASK, ...options, with: 'self' });
  const rows = runs[0].ensembles.map(({ baseline }, i) => [
    baseline,
    ...runs.flatMap(({ scorers, ensembles }) => [
      percent(scorers[baseline].accuracy),
      points(ensembles[i].credit?.centring ?? 0),
      gainCell(ensembles[i]),
    ]),
  ]);
  return markdownTable(
    ['Baseline', ...runs.flatMap(({ shot }) => [`Alone, ${shot}-shot`, 'Centring', 'Gain'])],
    rows,
  );
}

async function ingredientsOf(
  path: string,
  encoders: readonly string[],
  scratch: string,
  options: CompareOptions,
  steps: readonly (readonly [title: string, use: readonly string[]])[] = STEPS,
): Promise<string> {
  const rows = [['`protonet` alone'], ['Centring: the control'], ...steps.map(([title]) => [title])];
  for (const encoder of encoders) {
    for (const [i, [, use]] of steps.entries()) {
      const content = { ...portableConfig(path), scorers: { step: { type: 'self', encoder, use } } };
      const config = writeWithFolder(join(scratch, 'adapters.json'), JSON.stringify(content));
      const baseline = `protonet:${encoder}`;
      const { runs } = await compare({ ...TASK, ...options, config, baseline, with: 'step' });
      const cell = (text: (result: EnsembleResult) => string) =>
        runs.map(({ ensembles }) => text(ensembles[0])).join(' / ');
      if (i === 0) {
        rows[0].push(cell(({ accuracy, gain }) => percent(accuracy - gain)));
        rows[1].push(cell(({ credit }) => points(credit?.centring ?? 0)));
      }
      rows[2 + i].push(cell(({ gain }) => points(gain)));
    }
  }
  return markdownTable(['1-shot / 5-shot', ...encoders], rows);
}
