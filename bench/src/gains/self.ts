// What `--with self` gains for every baseline, and what each of its ingredients brings.
import { join } from 'node:path';
import { type CompareOptions, compare, type EnsembleResult } from '@fewfold/app';
import { portableConfig, writeWithFolder } from '../harness/cifar.js';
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
  return withBench(1, ({ scratch }) => ingredientsOf(['conv4', 'resnet6', 'resnet18'], scratch));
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

async function ingredientsOf(encoders: readonly string[], scratch: string): Promise<string> {
  const path = shared('models/cifar-fs/adapters.json');
  const rows = [['`protonet` alone'], ['Centring: the control'], ...STEPS.map(([title]) => [title])];
  for (const encoder of encoders) {
    for (const [i, [, use]] of STEPS.entries()) {
      const content = { ...portableConfig(path), scorers: { step: { type: 'self', encoder, use } } };
      const config = writeWithFolder(join(scratch, 'adapters.json'), JSON.stringify(content));
      const baseline = `protonet:${encoder}`;
      const { runs } = await compare({ ...TASK, maxPerClass: 120, config, baseline, with: 'step' });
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
