// Encoders that were trained on outside data, as plug-ins. They run at 224 pixels, so the dataset is cut down.
import { join, resolve } from 'node:path';
import { compare } from '@fewfold/app';
import { portableConfig, unpackCifar, writeWithFolder } from '../harness/cifar.js';
import { shared, withBench } from '../harness/environment.js';
import { markdownTable } from '../harness/table.js';
import { gainCell, percent } from './cells.js';

/** `path` is a configuration whose every encoder is measured. */
export function backboneTable(path: string): Promise<string> {
  return withBench(1, async ({ scratch }) => {
    const base = portableConfig(shared('models/cifar-fs/adapters.json'));
    const { encoders = {} } = portableConfig(resolve(path));
    const data = await unpackCifar(join(scratch, 'data'), { train: 20, val: 40, test: 100 });
    const merged = { ...base, data, encoders: { ...base.encoders, ...encoders } };
    const config = writeWithFolder(join(scratch, 'adapters.json'), JSON.stringify(merged));
    const rows: string[][] = [];
    for (const name of Object.keys(encoders)) {
      const plugin = `simforest:${name}`;
      const { runs } = await compare({
        config,
        baseline: 'protonet',
        with: plugin,
        fusion: 'calibrated',
        shot: [1, 5],
        episodes: 2000,
      });
      for (const { shot, scorers, ensembles, controlEnsembles } of runs) {
        const alone = ['protonet', plugin, `centroid:${name}`].map((each) => percent(scorers[each].accuracy));
        rows.push([
          `${name} (outside training data)`,
          `${shot}`,
          ...alone,
          gainCell(ensembles[0]),
          gainCell(controlEnsembles[0]),
        ]);
      }
    }
    return markdownTable(
      ['Encoder', 'Shot', 'protonet', 'SimForest alone', 'Control alone', 'Gain, SimForest', 'Gain, control'],
      rows,
    );
  });
}
