import { createRequire } from 'node:module';
import { Command } from 'commander';
import { add } from './commands/add.js';
import { audit } from './commands/audit.js';
import { bundle } from './commands/bundle.js';
import { cache } from './commands/cache.js';
import { check } from './commands/check.js';
import { compare, demo } from './commands/compare.js';
import { embed } from './commands/embed.js';
import { evaluate } from './commands/evaluate.js';
import { explain } from './commands/explain.js';
import { exportBundle } from './commands/export.js';
import { init } from './commands/init.js';
import { label } from './commands/label.js';
import { predict } from './commands/predict.js';
import { pretrain } from './commands/pretrain.js';
import { score } from './commands/score.js';
import { serve } from './commands/serve.js';
import { tabular } from './commands/tabular.js';

/** Every command. `example` is the path of the embedded configuration. */
export function createProgram(example: string): Command {
  const program = new Command('fewfold')
    .description(
      'Learn whether a plug-in scorer improves your few-shot image classifier, and ship the result.',
    )
    .version(createRequire(import.meta.url)('../package.json').version)
    .exitOverride();
  const groups = {
    'Test a plug-in on your own few-shot model:': [demo(example), add, check, compare],
    'Make a classifier from photos:': [init, label, audit, evaluate, predict],
    'Ship it:': [bundle, serve, exportBundle],
    'Look inside:': [explain, score, embed],
    'Other:': [pretrain, tabular, cache],
  };
  for (const [heading, commands] of Object.entries(groups)) {
    program.commandsGroup(heading);
    for (const command of commands) program.addCommand(command.exitOverride());
  }
  return program.helpCommand(true);
}
