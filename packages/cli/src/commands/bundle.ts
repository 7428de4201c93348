import type { BundleOptions, BundleResult, Calibration } from '@fewfold/app';
import { command, decimal, type Subcommand } from '../command.js';
import { count, type Lines, megabytes, percent, wrap } from '../terminal/text.js';
import { calibrationNote, SCORER, supportFlags } from './predict.js';

export function bundleCommand(): Subcommand {
  return command('bundle', 'save a classifier as one self-contained file')
    .hides('seed')
    .option(...SCORER)
    .option(
      '--keep <share>',
      'set its threshold for "none of these" to keep this share of known images',
      decimal,
    )
    .requiredOption('--support <folder>', 'a folder of examples for each class')
    .with(supportFlags)
    .requiredOption('--out <file>', 'the file to write')
    .withData()
    .runs((api, options: BundleOptions) => api.bundle(options), bundleLines);
}

function bundleLines(result: BundleResult): Lines {
  const { out, bytes, scorer, classes, choices, calibration, fusion, plugins } = result;
  return wrap([
    `Wrote ${out} (${megabytes(bytes)}), with the scorer "${scorer}" and ${count(classes.length, 'class', 'classes')}.`,
    choices,
    calibrationNote(calibration, fusion),
    rejectionNote(calibration),
    plugins.length > 0 && `Whoever opens it must pass the plug-ins ${plugins.join(', ')}.`,
  ]);
}

function rejectionNote({ threshold }: Calibration): string {
  if (threshold?.keep)
    return `With "predict --reject", it can answer "none of these", and should still name ${Number(percent(threshold.keep))}% of the images of your classes.`;
  return 'It always picks one of those classes. To allow the answer "none of these", see "fewfold predict --help".';
}
