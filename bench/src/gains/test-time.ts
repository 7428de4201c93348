// What each test-time option adds, and what `auto` makes of them all.
import { compare } from '@fewfold/app';
import { shared } from '../harness/environment.js';
import { markdownTable } from '../harness/table.js';
import { gainCell, percent } from './cells.js';

const TASKS = {
  'cifar-fs': {
    task: { shot: [1, 5], episodes: 2000 },
    plugins: [
      'simforest-resnet6',
      'simforest-resnet6:flip',
      'simforest-resnet6:tuned',
      'simforest-resnet6:tuned:flip',
      'centroid:resnet6',
      'centroid:resnet6:flip',
      'auto',
    ],
  },
  omniglot: {
    task: { way: 20, query: 5, shot: [1, 5] },
    plugins: ['simforest', 'simforest:tuned', 'centroid:pretrained', 'centroid:pretrained:flip', 'auto'],
  },
};

export async function testTimeTables(): Promise<string> {
  const parts: string[] = [];
  for (const [dataset, { task, plugins }] of Object.entries(TASKS)) {
    const rows: string[][] = [];
    const choices: string[] = [];
    for (const plugin of plugins) {
      const config = shared('models', dataset, 'adapters.json');
      const { runs } = await compare({
        config,
        baseline: 'protonet',
        with: plugin,
        fusion: 'calibrated',
        ...task,
      });
      const cells = runs.flatMap(({ scorers, shot, ensembles: [ensemble] }) => {
        if (ensemble.auto) choices.push(`At ${shot}-shot, auto chose ${ensemble.with.join(', ')}.`);
        return [
          percent(Math.max(...ensemble.with.map((name) => scorers[name].accuracy))),
          gainCell(ensemble),
        ];
      });
      rows.push([plugin, ...cells]);
    }
    const header = [
      '`--with`',
      'Best member alone, 1-shot',
      'Gain, 1-shot',
      'Best member alone, 5-shot',
      'Gain, 5-shot',
    ];
    parts.push(dataset, markdownTable(header, rows), choices.join('\n'));
  }
  return parts.join('\n\n');
}
