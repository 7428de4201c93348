import type { Calibration, Predictions, PredictOptions } from '@fewfold/app';
import { Option } from 'commander';
import { command, decimal, PLUGIN, type Subcommand } from '../command.js';
import { table } from '../terminal/table.js';
import { COLUMNS, type Lines, percent, wrap } from '../terminal/text.js';

type Flags = Omit<PredictOptions, 'reject'> & { reject?: string | true; csv?: true };

export const SCORER = [
  '--scorer <name>',
  'a scorer or an ensemble (default: the one that --save-as saved, or the only one, or auto)',
] as const;

export function predictCommand(): Subcommand {
  return command('predict', 'name images from a few examples of each class')
    .hides('seed')
    .argument('[images...]', 'image files, folders of them, or files that list images or boxes')
    .option(...SCORER)
    .option('--support <folder>', 'a folder of examples for each class')
    .with(supportFlags)
    .option('--bundle <file>', 'a saved classifier, which needs no --support or configuration')
    .option(...PLUGIN)
    .option(
      '--keep <share>',
      'answer "none of these", but keep this share of known images, such as 0.9',
      decimal,
    )
    .option('--reject [probability]', 'answer "none of these" below the fitted threshold, or below this one')
    .addOption(new Option('--csv', 'print CSV').conflicts('json'))
    .withData()
    .runs(
      (api, flags: Flags) => api.predict(optionsOf(flags)),
      (result, { csv }, api) => (csv ? api.predictionsCsv(result).slice(0, -1) : predictionLines(result)),
    );
}

/** The flags that say how a classifier is made of its examples. */
export function supportFlags(command: Subcommand): Subcommand {
  return command
    .option(
      '--unlabelled <folder>',
      'a pile of photos, which join the examples under their predicted classes',
    )
    .option('--fast', 'use the cheapest form of the encoder that is about as accurate on your photos');
}

function optionsOf({ reject, csv, ...flags }: Flags): PredictOptions {
  if (typeof reject !== 'string') return { ...flags, reject };
  if (Number.isFinite(Number(reject))) return { ...flags, reject: Number(reject) };
  // In "--reject a.jpg" the flag has taken an image for its value.
  return { ...flags, images: [reject, ...flags.images], reject: true };
}

function predictionLines({ predictions, scorer, choices = [], calibration, fusion }: Predictions): Lines {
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
    table(['Image', 'Class', 'Probability', 'Runners-up'], rows, 'llrl'),
    '',
    wrap(`The scorer is "${scorer}". ${calibrationNote(calibration, fusion)}`),
    calibration.threshold && thresholdLines(calibration.threshold),
    wrap(choices, COLUMNS, '  '),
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

function thresholdLines({ on, value, keep }: NonNullable<Calibration['threshold']>): Lines {
  const least = Number(value.toPrecision(Math.abs(1 - value) < 0.001 ? 7 : 3));
  const reason =
    on === 'score' ? 'an image is too unlike every class' : `the best probability is below ${least}`;
  const promise = keep
    ? ` It should still name ${Number(percent(keep))}% of the images of your classes.`
    : '';
  return wrap(`It answers "none of these" when ${reason}.${promise}`);
}
