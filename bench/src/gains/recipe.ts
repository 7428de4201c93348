// The SimForest paper's recipe, beside calibrated fusion and the control.
import { compare } from '@fewfold/app';
import { shared } from '../harness/environment.js';
import { markdownTable } from '../harness/table.js';
import { percent, points, taskCell } from './cells.js';

const CIFAR = { shot: [1, 5], episodes: 2000 };
const OMNIGLOT = { way: 20, query: 5 };

export async function recipeTable(): Promise<string> {
  const rows: string[][] = [];
  for (const [dataset, baseline, plugin, task] of [
    ['cifar-fs', 'protonet', 'simforest', CIFAR],
    ['cifar-fs', 'protonet', 'simforest-resnet6', CIFAR],
    ['omniglot', 'protonet', 'simforest', OMNIGLOT],
    ['omniglot', 'matchingnet', 'simforest', OMNIGLOT],
  ] as const) {
    const { runs } = await compare({
      config: shared('models', dataset, 'adapters.json'),
      baseline,
      with: plugin,
      ...task,
    });
    for (const run of runs) {
      const [alone, forest, control] = Object.values(run.scorers).map(({ accuracy }) => percent(accuracy));
      const encoder = run.controlEnsembles[0].with[0].split(':')[1];
      const gains = [...run.ensembles, run.controlEnsembles[1]].map(({ gain }) => points(gain));
      const correlation = run.ensembles[0].errorCorrelation.toFixed(2);
      rows.push([
        `${dataset} ${taskCell(run)}`,
        `${baseline} ${alone}`,
        encoder,
        forest,
        control,
        ...gains,
        correlation,
      ]);
    }
  }
  const gains = ['SimForest, `mean`', 'SimForest, `calibrated`', 'Control, `calibrated`'];
  return markdownTable(
    [
      'Task',
      'Baseline',
      "Plug-in's encoder",
      'SimForest alone',
      'Control alone',
      ...gains,
      'Error correlation',
    ],
    rows,
  );
}
