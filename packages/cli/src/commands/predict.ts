import type { Calibration, Predictions, PredictOptions } from '@fewfold/app';
import { type Command, Option } from 'commander';
import { command, decimal, FAST, names, run, SCORER, UNLABELLED, withData } from '../command.js';
import { table } from '../terminal/table.js';
import { COLUMNS, percent, wrap } from '../terminal/text.js';

type Flags = Omit<PredictOptions, 'images' | 'reject'> & {
  reject?: string | true;
  plugin?: string[];
  csv?: true;
};

export function predictCommand(): Command {
  return withData(
    command('predict', 'name images from a few examples of each class', ['seed'])
      .argument('[images...]', 'image files, folders of them, or files that list images or boxes')
      .option(...SCORER)
      .option('--support <folder>', 'a folder of examples for each class')
      .option(...UNLABELLED)
      .option(...FAST)
      .option('--bundle <file>', 'a saved classifier, which needs no --support or configuration')
      .option('--plugin <module>', 'a plug-in that the bundle needs', names)
      .option(
        '--keep <share>',
        'answer "none of these", but keep this share of known images, such as 0.9',
        decimal,
      )
      .option(
        '--reject [probability]',
        'answer "none of these" below the fitted threshold, or below this one',
      )
      .addOption(new Option('--csv', 'print CSV').conflicts('json')),
  ).action(async (paths: string[], { reject, plugin, csv, ...flags }: Flags) => {
    // In "--reject a.jpg" the flag has taken an image for its value.
    const tookImage = typeof reject === 'string' && !Number.isFinite(Number(reject));
    const images = tookImage ? [reject, ...paths] : paths;
    const threshold = typeof reject === 'string' ? tookImage || Number(reject) : reject;
    const { predictionsCsv } = await import('@fewfold/app');
    await run(
      { ...flags, images, reject: threshold, pluginModules: plugin },
      (api, options) => api.predict(options),
      csv ? (result) => [predictionsCsv(result).slice(0, -1)] : predictionLines,
    );
  });
}

function predictionLines({ predictions, scorer, choices = [], calibration, fusion }: Predictions): string[] {
  const rows = predictions.map(({ file, box, label, probabilities }) => {
    const ranked = Object.entries(probabilities).sort(([, a], [, b]) => b - a);
    const others = ranked.filter(([name]) => name !== label).slice(0, 2);
    return [
      box ? `${file}#${box}` : file,
      label ?? '(none of these)',
      label === null ? '' : `${percent(probabilities[label], 1)}%`,
      others.map(([name, probability]) => `${name} ${percent(probability, 1)}%`).join(', '),
    ];
  });
  return [
    ...table(['Image', 'Class', 'Probability', 'Runners-up'], rows, 'llrl'),
    '',
    ...wrap(`The scorer is "${scorer}". ${calibrationNote(calibration, fusion)}`),
    ...thresholdLines(calibration),
    ...choices.flatMap((choice) => wrap(choice, COLUMNS, '  ')),
  ];
}

const SOURCES = {
  val: 'were tuned on the val classes',
  support: 'were tuned on your labelled images',
  none: 'are not calibrated',
};

export function calibrationNote({ source }: Calibration, fusion?: string): string {
  const rule = fusion ? `It combines its scorers by the fusion rule "${fusion}". ` : '';
  return `${rule}Its probabilities ${SOURCES[source]}.`;
}

function thresholdLines({ threshold }: Calibration): string[] {
  if (!threshold) return [];
  const { on, value, keep } = threshold;
  const least = Number(value.toPrecision(Math.abs(1 - value) < 0.001 ? 7 : 3));
  const reason =
    on === 'score' ? 'an image is too unlike every class' : `the best probability is below ${least}`;
  const promise = keep
    ? ` It should still name ${Number(percent(keep))}% of the images of your classes.`
    : '';
  return wrap(`It answers "none of these" when ${reason}.${promise}`);
}
