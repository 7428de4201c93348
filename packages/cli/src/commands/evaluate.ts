import type { EvaluateOptions } from '@fewfold/app';
import type { Command } from 'commander';
import { command, decimal, FAST, integer, names, run, UNLABELLED, withData } from '../command.js';
import { evaluationLines } from './evaluation-lines.js';

type Flags = EvaluateOptions & { plugin?: string[]; details?: boolean };

export function evaluateCommand(): Command {
  return withData(
    command('evaluate', 'measure scorers on your own classes, by folds or on held-out images')
      .option('--support <folder>', 'your labelled images, as class folders or in another layout')
      .option(...UNLABELLED)
      .option(...FAST)
      .option('--test <folder>', 'held-out images of the same classes, in place of folds')
      .option('--scorer <names>', 'the scorers (default: auto, and all that can run)', names)
      .option('--folds <n>', 'the number of folds (default: 5)', integer)
      .option('--bundle <file>', 'a bundle to measure on --test')
      .option('--plugin <module>', 'a plug-in that the bundle needs', names)
      .option('--strangers <folder>', 'images of no class, to see how many are rejected')
      .option(
        '--keep <share>',
        'show what predict --keep does, at this share and at 0.8, 0.9, 0.95 and 0.99',
        decimal,
      )
      .option('--details', 'also print each class, the confusions and what --keep would do')
      .option('--report <file>', 'also write an HTML page about the first scorer'),
  ).action(({ plugin, details, ...flags }: Flags & { json?: boolean }) =>
    run(
      { ...flags, pluginModules: plugin },
      (api, options) => {
        if (details && flags.json)
          options.reporter.warn('--details has no effect with --json, which has them all.');
        return api.evaluate(options);
      },
      (result) => evaluationLines(result, { ...flags, details, plugin }),
    ),
  );
}
