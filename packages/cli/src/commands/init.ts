import type { InitOptions, InitResult } from '@fewfold/app';
import type { Command } from 'commander';
import { command, run } from '../command.js';
import { count, printable, quoted } from '../terminal/text.js';
import { withEncoder } from './add.js';

export function initCommand(): Command {
  return withEncoder(
    command('init', 'write a configuration for a folder of photos', ['seed', 'fit-seed'])
      .argument('<folder>', 'a folder of photos for each class')
      .option('--encoder <file>', 'an ONNX encoder, or hf:OWNER/REPO (default: hf:facebook/dinov2-small)')
      .option('--int8', 'build the hf: encoder with 8-bit weights: faster on a CPU, and less exact'),
  ).action(async (support: string, flags: Omit<InitOptions, 'support'>) => {
    await run(
      { ...flags, support },
      (api, options) => api.init(options),
      (result) => initLines(result, support),
    );
  });
}

function initLines({ config, classes, encoder, scorers }: InitResult, folder: string): string[] {
  const sizes = Object.values(classes);
  const support = quoted(folder);
  return [
    `Found ${count(
      sizes.reduce((sum, size) => sum + size),
      'image',
    )} in ${sizes.length} classes.`,
    `Wrote ${config}, with the scorers ${scorers.join(' and ')}.`,
    `The encoder is ${encoder.path}${encoder.path.startsWith('hf:') ? ', downloaded on first use' : ''}.`,
    'Next:',
    `  fewfold evaluate --support ${support}`,
    `  fewfold predict --support ${support} IMAGE…`,
  ].map(printable);
}
