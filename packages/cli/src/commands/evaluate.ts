import type { EvaluateOptions, Evaluation } from '@fewfold/app';
import type { Command } from 'commander';
import { command, decimal, integer, names, run, withData } from '../command.js';
import { table } from '../terminal/table.js';
import { COLUMNS, count, percent, printable, wrap } from '../terminal/text.js';

const MOST_CONFUSIONS = 10;

export function evaluateCommand(): Command {
  return withData(
    command('evaluate', 'measure scorers on your own classes, by folds or on held-out images')
      .option('--support <folder>', 'a folder of images for each class, or train/ and test/ folders of them')
      .option('--test <folder>', 'held-out images of the same classes, in place of folds')
      .option('--scorer <names>', 'the scorers (default: auto, and all that can run)', names)
      .option('--folds <n>', 'the number of folds (default: 5)', integer)
      .option('--bundle <file>', 'a bundle to measure on --test')
      .option('--plugin <module>', 'a plug-in that the bundle needs', names)
      .option('--strangers <folder>', 'images of no class, to see how many are rejected')
      .option('--keep <share>', 'a share of known images to keep, beside the usual ones', decimal)
      .option('--report <file>', 'also write an HTML page about the first scorer'),
  ).action(async ({ plugin, ...flags }: EvaluateOptions & { plugin?: string[] }) => {
    await run({ ...flags, pluginModules: plugin }, (api, options) => api.evaluate(options), evaluationLines);
  });
}

function evaluationLines(evaluation: Evaluation): string[] {
  const { classes, test, scorers, skipped, report } = evaluation;
  const results = Object.entries(scorers);
  const sizes = Object.entries(test ?? classes);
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
  return [
    ...heading(evaluation),
    '',
    ...table(['Scorer', 'Accuracy, %', '95% interval'], accuracies, 'lrr'),
    ...results.flatMap(([name, { chosen }]) => (chosen ? wrap(`${name} chose ${choices(chosen)}.`) : [])),
    ...keepingLines(evaluation),
    '',
    ...table(['Recall, %', 'Images', ...Object.keys(scorers)], recalls, `lr${'r'.repeat(results.length)}`),
    '',
    ...(confusions.length > 0
      ? table(['Commonest confusions', 'Class', 'Taken for', 'Images'], confusions, 'lllr')
      : ['No image was taken for another class.']),
    ...skipped.flatMap(({ name, reason }) => wrap(`Skipped ${name}: ${reason}`, COLUMNS, '  ')),
    ...(report === undefined ? [] : [printable(`Wrote ${report}.`)]),
  ];
}

function heading({ folds, classes, test, groups }: Evaluation): string[] {
  const total = (sizes: Evaluation['classes']): number =>
    Object.values(sizes).reduce((sum, size) => sum + size);
  const support = `${count(total(classes), 'image')} of ${Object.keys(classes).length} classes`;
  if (test) return [`${count(total(test), 'held-out image')}, answered from ${support}`];
  const title = `${folds}-fold cross-validation over ${support}`;
  if (groups === undefined) return [title];
  return groups < total(classes)
    ? [title, `They form ${count(groups, 'group')} of look-alikes, and each group stays in one fold.`]
    : [title, `None are look-alikes, so they form ${count(groups, 'group')}.`];
}

function choices(chosen: readonly string[]): string {
  if (chosen.length === 1) return chosen[0];
  const times = (name: string): string => count(chosen.filter((each) => each === name).length, 'fold');
  return [...new Set(chosen)].map((name) => `${name} in ${times(name)}`).join(', ');
}

/** For the first scorer, or for all where there are strangers to tell them apart. */
function keepingLines({ scorers, strangers }: Evaluation): string[] {
  const rows = Object.entries(scorers)
    .slice(0, strangers ? undefined : 1)
    .flatMap(([name, { keep = [] }]) =>
      keep.map(({ keep: share, kept, accuracy, rejected }) => [
        name,
        `${share}`,
        ...[kept, accuracy, rejected].map((each) => (each === null ? '-' : percent(each, 1))),
      ]),
    );
  const header = ['None of these', '--keep', 'Known kept, %', 'Right among them, %'];
  if (strangers) header.push(`${count(strangers, 'stranger')} rejected, %`);
  return rows.length > 0 ? ['', ...table(header, rows, 'lrrrr')] : [];
}
