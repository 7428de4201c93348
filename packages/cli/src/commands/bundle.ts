import type { BundleOptions, BundleResult } from '@fewfold/app';
import type { Command } from 'commander';
import { command, decimal, FAST, run, UNLABELLED, withData } from '../command.js';
import { count, megabytes, wrap } from '../terminal/text.js';
import { calibrationNote } from './predict.js';

export function bundleCommand(): Command {
  return withData(
    command('bundle', 'save a classifier as one self-contained file', ['seed'])
      .option('--scorer <name>', 'a scorer or an ensemble (default: auto)')
      .option(
        '--keep <share>',
        'set its threshold for "none of these" to keep this share of known images',
        decimal,
      )
      .requiredOption('--support <folder>', 'a folder of examples for each class')
      .option(...UNLABELLED)
      .option(...FAST)
      .requiredOption('--out <file>', 'the file to write'),
  ).action((flags: BundleOptions) => run(flags, (api, options) => api.bundle(options), bundleLines));
}

function bundleLines(result: BundleResult): string[] {
  const { out, bytes, scorer, classes, choices = [], calibration, fusion, plugins } = result;
  return [
    `Wrote ${out} (${megabytes(bytes)}): ${scorer} with ${count(classes.length, 'class', 'classes')}.`,
    ...choices,
    calibrationNote(calibration, fusion),
    ...(calibration.threshold
      ? ['It applies that threshold when it is given --reject.']
      : ['No threshold for "none of these" could be fitted, so rejection needs --keep or a probability.']),
    ...(plugins.length > 0 ? [`Whoever opens it must pass the plug-ins ${plugins.join(', ')}.`] : []),
  ].flatMap((line) => wrap(line));
}
