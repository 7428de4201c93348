import { createRequire } from 'node:module';
import { Command } from 'commander';
import { addCommand } from './commands/add.js';
import { auditCommand } from './commands/audit.js';
import { bundleCommand } from './commands/bundle.js';
import { cacheCommand } from './commands/cache.js';
import { checkCommand } from './commands/check.js';
import { compareCommand, demoCommand } from './commands/compare.js';
import { embedCommand } from './commands/embed.js';
import { evaluateCommand } from './commands/evaluate.js';
import { explainCommand } from './commands/explain.js';
import { exportCommand } from './commands/export.js';
import { initCommand } from './commands/init.js';
import { labelCommand } from './commands/label.js';
import { predictCommand } from './commands/predict.js';
import { pretrainCommand } from './commands/pretrain.js';
import { scoreCommand } from './commands/score.js';
import { serveCommand } from './commands/serve.js';
import { tabularCommand } from './commands/tabular.js';

/** Every command. `example` is the path of the embedded configuration. */
export function createProgram(example: string): Command {
  const program = new Command('fewfold')
    .description(
      'Learn whether a plug-in scorer improves your few-shot image classifier, and ship the result.',
    )
    .version(createRequire(import.meta.url)('../package.json').version)
    .exitOverride();
  const groups = {
    'Test a plug-in on your own few-shot model:': [
      demoCommand(example),
      addCommand(),
      checkCommand(),
      compareCommand(),
    ],
    'Make a classifier from photos:': [
      initCommand(),
      labelCommand(),
      auditCommand(),
      evaluateCommand(),
      predictCommand(),
    ],
    'Ship it:': [bundleCommand(), serveCommand(), exportCommand()],
    'Look inside:': [explainCommand(), scoreCommand(), embedCommand()],
    'Other:': [pretrainCommand(), tabularCommand(), cacheCommand()],
  };
  for (const [heading, commands] of Object.entries(groups)) {
    program.commandsGroup(heading);
    for (const command of commands) program.addCommand(command.exitOverride());
  }
  return program.helpCommand(true);
}
