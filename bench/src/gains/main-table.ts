// Every baseline with every plug-in, one at a time. `compare` would score each baseline again for each plug-in, so
// this builds one lineup from the same parts.
import {
  type ComparedScorer,
  createRandom,
  definePlugin,
  embedAhead,
  matrix,
  type PlannedEnsemble,
  runComparison,
  type Scorer,
  UnsupportedTaskError,
} from '@fewfold/core';
import { controlsOf } from '../../../packages/app/dist/compare/controls.js';
import { episodeSets } from '../../../packages/app/dist/compare/tasks.js';
import { readConfig } from '../../../packages/app/dist/workspace/configuration.js';
import { openWorkspace } from '../../../packages/app/dist/workspace/workspace.js';
import { shared } from '../harness/environment.js';
import { markdownTable } from '../harness/table.js';
import { gainCell, percent, points } from './cells.js';

const noisePlugin = definePlugin({
  name: 'noise',
  scorers: {
    noise: {
      role: 'plugin',
      options: {},
      create(_, context) {
        const random = context.random('scores');
        return {
          scoreKind: 'similarities',
          adapt: async ({ way }) => ({
            score: async ({ length }) => matrix(length, way, () => random.next()),
          }),
        };
      },
    },
  },
});

export async function mainTables(): Promise<string> {
  return [await mainTable('cifar-fs', 2000, 15), await mainTable('omniglot', 1000, 5)].join('\n\n');
}

async function mainTable(dataset: string, episodes: number, query: number): Promise<string> {
  const path = shared('models', dataset, 'adapters.json');
  const config = readConfig(path);
  const entries = { ...config.scorers, noise: { type: 'noise' } };
  const workspace = await openWorkspace(
    { config: path, plugins: [noisePlugin] },
    { ...config, scorers: entries },
  );
  const rows: string[][] = [];
  let [columns, worst]: [string[], number] = [[], 1];
  for (const set of await episodeSets(workspace, { shot: [1, 5], episodes, query })) {
    const scorers = workspace.scorers(set.shape);
    const runnable: Scorer[] = [];
    for (const name of Object.keys(entries)) {
      await scorers.runnable(name).then(
        (scorer) => runnable.push(scorer),
        (error) => error instanceof UnsupportedTaskError || Promise.reject(error),
      );
    }
    const [baselines, plugins] = ['baseline', 'plugin'].map((role) =>
      runnable.filter((each) => each.role === role),
    );
    plugins.push(...(await controlsOf(scorers, plugins)));
    const ensembles: PlannedEnsemble[] = [];
    for (const baseline of baselines) {
      for (const plugin of plugins) {
        const model = await scorers.ensembler.combine([baseline, plugin], 'calibrated');
        ensembles.push({ baseline: baseline.name, with: [plugin.name], model, isControl: false });
      }
    }
    const all = [...baselines, ...plugins];
    await embedAhead(all, set.images());
    const compared: ComparedScorer[] = all.map(({ name, model, role }) => ({ name, model, role }));
    const settings = { ...workspace.reporter, count: episodes, random: createRandom(0, 'query order') };
    const run = await runComparison({ scorers: compared, ensembles }, set, settings);

    const alone = ({ name }: Scorer): string => percent(run.scorers[name].accuracy);
    columns = plugins.map(({ name }) => name);
    rows.push([`${set.shape.shot}`, '(the plug-in alone)', '', ...plugins.map(alone)]);
    for (const baseline of baselines) {
      const gains = run.ensembles.filter((each) => each.baseline === baseline.name).map(gainCell);
      rows.push([`${set.shape.shot}`, baseline.name, alone(baseline), ...gains]);
    }
    worst = Math.min(worst, ...run.ensembles.map(({ gain }) => gain));
  }
  const table = markdownTable(['Shot', 'Baseline', 'Alone', ...columns], rows);
  return `${dataset}, 5-way, ${episodes} episodes, ${query} queries per class. The least gain is ${points(worst)}.\n\n${table}`;
}
