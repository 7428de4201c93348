// Each transductive method beside its inductive control, on balanced queries and on unbalanced ones.
import { compare } from '@fewfold/app';
import { shared } from '../harness/environment.js';
import { markdownTable } from '../harness/table.js';
import { percent } from './cells.js';

const TYPES = ['centroid', 'soft-kmeans', 'bdcspn', 'laplacianshot', 'ptmap', 'tim', 'alpha-tim'];

export async function transductiveTable(): Promise<string> {
  const options = { config: shared('models/cifar-fs/adapters.json'), shot: [1, 5], with: [] };
  const names = TYPES.map((type) => `${type}:resnet6`);
  const { runs } = await compare({ ...options, baseline: names });
  const control = await compare({ ...options, baseline: names[0], dirichlet: 2 });
  const rows = names.map((name, i) => [
    `\`${TYPES[i]}\``,
    ...runs.flatMap(({ scorers }, run) =>
      [scorers[name], scorers[name].unbalanced ?? control.runs[run].scorers[name]].map(({ accuracy }) =>
        percent(accuracy),
      ),
    ),
  ]);
  return markdownTable(
    ['Type', ...runs.flatMap(({ shot }) => [`${shot}-shot, balanced`, 'Dirichlet(2)'])],
    rows,
  );
}

export async function refinementTable(): Promise<string> {
  const config = shared('models/cifar-fs/adapters.json');
  const options = {
    config,
    baseline: 'protonet:resnet6',
    with: 'self',
    fusion: 'calibrated',
    maxPerClass: 120,
  };
  const rows: string[][] = [];
  for (const dirichlet of [undefined, 2]) {
    const row = [dirichlet ? `Dirichlet(${dirichlet})` : 'Balanced'];
    for (const transductive of [false, true]) {
      const [{ accuracy, unbalanced }] = (await compare({ ...options, dirichlet, transductive })).runs[0]
        .ensembles;
      row.push(
        percent(accuracy) +
          (unbalanced ? ` (${percent(unbalanced.accuracy)} if they are unbalanced after all)` : ''),
      );
    }
    rows.push(row);
  }
  return markdownTable(['Queries', '`--with self`', 'With `--transductive`'], rows);
}
