// What `--with self` gains when it is fitted on CIFAR-FS, there and on other kinds of image.
import { join } from 'node:path';
import { type CompareOptions, compare } from '@fewfold/app';
import { openDataset, readSource, sourceOf } from '@fewfold/datasets';
import { portableConfig, writeWithFolder } from '../harness/cifar.js';
import { shared, withBench } from '../harness/environment.js';
import { markdownTable } from '../harness/table.js';
import { percent, points } from './cells.js';

/** Queries a class. The grocery set has only ten photos of each. */
const TARGETS = { blood: 15, signs: 15, grocery: 5 };

export function sharedDomainTable(): Promise<string> {
  return domainTable(shared('models/cifar-fs/adapters.json'), ['conv4', 'resnet6', 'resnet18'], 120, 2000);
}

/** `path` is a configuration whose every encoder is measured. They are large, so the source is cut down. */
export function ownDomainTable(path: string): Promise<string> {
  return domainTable(path, Object.keys(portableConfig(path).encoders ?? {}), 20, 0);
}

function domainTable(path: string, encoders: string[], maxPerClass: number, atHome: number): Promise<string> {
  return withBench(1, async ({ scratch }) => {
    // The other sets' images come in many sizes, so a small encoder's are resized to what it was trained on.
    const own = portableConfig(path);
    const entries = Object.entries(own.encoders ?? {}).map(([name, entry]) => {
      const steps = typeof entry.preprocess === 'string' ? { preset: entry.preprocess } : entry.preprocess;
      return [name, { ...entry, preprocess: atHome > 0 ? { resize: [32, 32], ...steps } : steps }];
    });
    const content = { version: 1, data: shared('data/cifar-fs.zip'), encoders: Object.fromEntries(entries) };
    const config = writeWithFolder(join(scratch, 'adapters.json'), JSON.stringify(content));
    const tasks: [string, CompareOptions][] = atHome > 0 ? [['CIFAR-FS', { episodes: atHome }]] : [];
    for (const [name, query] of Object.entries(TARGETS))
      tasks.push([name, { target: { [name]: await trainFolder(name, scratch) }, query, episodes: 300 }]);

    const rows = [];
    for (const encoder of encoders) {
      const cells = [encoder];
      for (const [, task] of tasks) {
        const settings = {
          baseline: `protonet:${encoder}`,
          with: 'self',
          fusion: 'calibrated',
          shot: [1, 5],
        };
        const { runs } = await compare({ config, maxPerClass, ...settings, ...task });
        const results = runs.map(
          ({ ensembles: [{ accuracy, gain }] }) => `${percent(accuracy - gain)} ${points(gain)}`,
        );
        cells.push(results.join(' / '));
      }
      rows.push(cells);
    }
    return markdownTable(['1-shot / 5-shot', ...tasks.map(([name]) => name)], rows);
  });
}

async function trainFolder(name: string, scratch: string): Promise<string> {
  const { train = [] } = await openDataset(shared(`data/${name}.zip`), { warn() {} });
  for (const source of train.flatMap(({ images }) => images.map(sourceOf)))
    writeWithFolder(join(scratch, name, source.name), readSource(source));
  return join(scratch, name, 'train');
}
