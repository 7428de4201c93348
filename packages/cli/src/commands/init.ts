import type { InitOptions, InitResult } from '@fewfold/app';
import { command, PATTERN, type Subcommand } from '../command.js';
import { count, type Lines, quoted } from '../terminal/text.js';
import { encoderFlags } from './add.js';

type Flags = Omit<InitOptions, 'support'> & { folder: string };

export function initCommand(): Subcommand {
  return command('init', 'write a configuration for a folder of photos')
    .hides('seed', 'fit-seed')
    .argument('<folder>', 'a folder with a subfolder for each class, or a pile of unsorted photos')
    .option(...PATTERN)
    .option('--encoder <file>', 'an ONNX encoder, or hf:OWNER/REPO (default: hf:facebook/dinov2-small)')
    .option('--int8', 'build the hf: encoder with 8-bit weights: faster on a CPU, and less exact')
    .with(encoderFlags)
    .runs((api, { folder, ...flags }: Flags) => api.init({ ...flags, support: folder }), initLines);
}

function initLines(result: InitResult, { folder, pattern }: Flags): Lines {
  const { config, classes, unlabelled, encoder } = result;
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
    unlabelled
      ? `  fewfold label ${path} --labels labels.csv`
      : [`  fewfold evaluate --support ${path}`, `  fewfold predict --support ${path} IMAGE…`],
  ];
}
