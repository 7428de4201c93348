import type { EvaluateOptions } from '@fewfold/app';
import { command, decimal, integer, names, PLUGIN, type Subcommand } from '../command.js';
import { evaluationLines } from '../terminal/evaluation.js';
import { supportFlags } from './predict.js';

export function evaluateCommand(): Subcommand {
  return command('evaluate', 'measure scorers on your own classes, by folds or on held-out images')
    .option('--support <folder>', 'your labelled images, as class folders or in another layout')
    .with(supportFlags)
    .option('--test <folder>', 'held-out images of the same classes, in place of folds')
    .option('--scorer <names>', 'the scorers (default: auto, and all that can run)', names)
    .option('--folds <n>', 'the number of folds (default: 5)', integer)
    .option('--bundle <file>', 'a bundle to measure on --test')
    .option(...PLUGIN)
    .option('--strangers <folder>', 'images of no class, to see how many are rejected')
    .option(
      '--keep <share>',
      'show what predict --keep does, at this share and at 0.8, 0.9, 0.95 and 0.99',
      decimal,
    )
    .option('--details', 'also print each class, the confusions and what --keep would do')
    .option('--report <file>', 'also write an HTML page about the first scorer')
    .withData()
    .runs((api, { details, ...options }: EvaluateOptions & { details?: boolean }, json) => {
      if (details && json) options.reporter?.warn('--details has no effect with --json, which has them all.');
      return api.evaluate(options);
    }, evaluationLines);
}
