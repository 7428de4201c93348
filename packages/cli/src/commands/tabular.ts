import type { TabularOptions, TabularResult } from '@fewfold/app';
import { command, decimal, integer, names, type Subcommand } from '../command.js';
import { table } from '../terminal/table.js';
import { count, type Lines, paragraphs, percent, within, wrap } from '../terminal/text.js';

type Flags = TabularOptions & { csv: string };

export function tabularCommand(): Subcommand {
  const tabular = command('tabular', 'measure PBRFF and the GBRFF variants on a CSV file').hides(
    'config',
    'device',
    'cache-dir',
  );
  for (const option of tabular.options)
    if (option.long === '--seed') option.description = 'draws the splits (default: 0)';
  return tabular
    .argument('<csv>', 'a header row, numeric features and a column of classes')
    .requiredOption('--label <column>', 'the column of classes')
    .option('--method <names>', 'pbrff, gbrff0.5, gbrff1, gbrff1.5, gbrff2 (default: gbrff2)', names)
    .option('--ignore <columns>', 'columns that are not features', names)
    .option('--decimal <mark>', 'a point or a comma, where the file does not show which')
    .option('--splits <n>', 'stratified 70/30 splits (default: 20)', integer)
    .option('--tune', "choose parameters by 5-fold grid search on each split's training rows")
    .option('--tune-rows <n>', 'tune on a sample of this many training rows', integer)
    .optionsGroup('Parameters, which --tune keeps as given:')
    .option('--rounds <n>', "boosting rounds, or PBRFF's landmarks (default: 100)", integer)
    .option('--frequencies <n>', 'frequencies per landmark (default: 10)', integer)
    .option('--gamma <x>', 'γ of the Gaussian kernel (default: 1 / features)', decimal)
    .option('--lambda <x>', "GBRFF2's penalty on its frequencies (default: 0.0625)", decimal)
    .option('--beta <x>', 'how strongly a landmark favours its best frequencies (default: 1)', decimal)
    .option('--cost <x>', "C of PBRFF's linear SVM (default: 1)", decimal)
    .runs((api, { csv, ...flags }: Flags) => api.tabular({ ...flags, data: csv }), tabularLines);
}

function tabularLines({ rows, features, classes, splits, tuned, methods }: TabularResult): Lines {
  const results = Object.entries(methods);
  const sizes = Object.values(classes);
  const summary = results.map(([name, { accuracy, sd, fitSeconds, tuneSeconds }]) => [
    name,
    within(accuracy, sd),
    (1000 * fitSeconds).toFixed(1),
    tuned ? tuneSeconds.toFixed(1) : undefined,
  ]);
  const curves = results[0][1].byRounds.map(({ rounds }, i) => [
    String(rounds),
    ...results.map(([, { byRounds }]) => percent(byRounds[i].accuracy)),
  ]);
  return paragraphs([
    wrap(
      `${count(rows, 'row')}, ${count(features, 'feature')}, ${sizes.length} classes (the largest holds ` +
        `${percent(Math.max(...sizes) / rows)}%), ${count(splits, 'split')} of 70/30${tuned ? ', tuned' : ''}`,
    ),
    table(['Method', 'Accuracy ± sd, %', 'Fit, ms', 'Tuning, s'], summary),
    table(['Rounds', ...Object.keys(methods)], curves, 'r'),
  ]);
}
