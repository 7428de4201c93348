import type { InitOptions, InitResult } from '@fewfold/app';
import type { Command } from 'commander';
import { command, run } from '../command.js';
import { count, printable, quoted } from '../terminal/text.js';
import { withEncoder } from './add.js';

export function initCommand(): Command {
  return withEncoder(
    command('init', 'write a configuration for a folder of photos', ['seed', 'fit-seed'])
      .argument('<folder>', 'a folder with a subfolder for each class, or a pile of unsorted photos')
      .option('--pattern <template>', 'take classes and groups from paths, as in "{label}/{group}/*"')
      .option('--encoder <file>', 'an ONNX encoder, or hf:OWNER/REPO (default: hf:facebook/dinov2-small)')
      .option('--int8', 'build the hf: encoder with 8-bit weights: faster on a CPU, and less exact'),
  ).action((support: string, flags: Omit<InitOptions, 'support'>) =>
    run(
      { ...flags, support },
      (api, options) => api.init(options),
      (result) => initLines(result, support, flags.pattern),
    ),
  );
}

function initLines(
  { config, classes, unlabelled, encoder }: InitResult,
  folder: string,
  pattern?: string,
): string[] {
  const sizes = Object.values(classes);
  const images = count(unlabelled ?? sizes.reduce((sum, size) => sum + size), 'image');
  const path = quoted(folder) + (pattern === undefined ? '' : ` --pattern ${quoted(pattern)}`);
  return [
    unlabelled
      ? `Found a pile of ${images}, with no classes yet.`
      : `Found ${images} in ${sizes.length} classes.`,
    `Wrote the settings to ${config}.`,
    `The encoder is ${encoder.path}${encoder.path.startsWith('hf:') ? ', which the next command downloads if it is not in the cache' : ''}.`,
    'Next:',
    ...(unlabelled
      ? [`  fewfold label ${path} --labels labels.csv`]
      : [`  fewfold evaluate --support ${path}`, `  fewfold predict --support ${path} IMAGE…`]),
  ].map(printable);
}
