import type { EvaluateOptions, Evaluation } from '@fewfold/app';
import type { Command } from 'commander';
import { command, integer, names, run, withData } from '../command.js';
import { table } from '../terminal/table.js';
import { COLUMNS, count, percent, wrap } from '../terminal/text.js';

const MOST_CONFUSIONS = 10;

export function evaluateCommand(): Command {
  return withData(
    command('evaluate', 'cross-validate scorers on your own folder of classes')
      .requiredOption('--support <folder>', 'a folder of images for each class')
      .option('--scorer <names>', 'the scorers (default: all that can run)', names)
      .option('--folds <n>', 'the number of folds (default: 5)', integer),
  ).action(async (flags: EvaluateOptions) => {
    await run(flags, (api, options) => api.evaluate(options), evaluationLines);
  });
}

function evaluationLines({ folds, classes, scorers, skipped }: Evaluation): string[] {
  const results = Object.entries(scorers);
  const sizes = Object.entries(classes);
  const accuracies = results.map(([name, { accuracy, interval }]) => [
    name,
    percent(accuracy, 1),
    interval.map((end) => percent(end, 1)).join(' to '),
  ]);
  const recalls = sizes.map(([name, size]) => [
    name,
    `${size}`,
    ...results.map(([, { recall }]) => (recall[name] === null ? '-' : percent(recall[name], 0))),
  ]);
  const confusions = results.flatMap(([name, each]) =>
    each.confusions
      .slice(0, MOST_CONFUSIONS)
      .map(({ actual, predicted, count }) => [name, actual, predicted, `${count}`]),
  );
  const total = sizes.reduce((sum, [, size]) => sum + size, 0);
  return [
    `${folds}-fold cross-validation over ${count(total, 'image')} of ${sizes.length} classes`,
    '',
    ...table(['Scorer', 'Accuracy, %', '95% interval'], accuracies, 'lrr'),
    '',
    ...table(['Recall, %', 'Images', ...Object.keys(scorers)], recalls, `lr${'r'.repeat(results.length)}`),
    '',
    ...(confusions.length > 0
      ? table(['Commonest confusions', 'Class', 'Taken for', 'Images'], confusions, 'lllr')
      : ['No image was taken for another class.']),
    ...skipped.flatMap(({ name, reason }) => wrap(`Skipped ${name}: ${reason}`, COLUMNS, '  ')),
  ];
}
