import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { EXIT } from './command.js';
import { addCommand } from './commands/add.js';
import { bundleCommand } from './commands/bundle.js';
import { cacheCommand } from './commands/cache.js';
import { checkCommand } from './commands/check.js';
import { compareCommand, demoCommand } from './commands/compare.js';
import { embedCommand } from './commands/embed.js';
import { evaluateCommand } from './commands/evaluate.js';
import { explainCommand } from './commands/explain.js';
import { initCommand } from './commands/init.js';
import { predictCommand } from './commands/predict.js';
import { pretrainCommand } from './commands/pretrain.js';
import { scoreCommand } from './commands/score.js';
import { tabularCommand } from './commands/tabular.js';
import { printable } from './terminal/text.js';

/** Runs the command line, and sets the exit status. `example` is the path of the embedded configuration. */
export async function main(args: readonly string[], example: string): Promise<void> {
  // A reader that has seen enough, such as head, is no fault.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
  const program = new Command('fewfold')
    .description(
      'Learn whether a plug-in scorer improves your few-shot image classifier, and ship the result.',
    )
    .version(createRequire(import.meta.url)('../package.json').version)
    .exitOverride();
  const commands = [
    // In the order of --help.
    demoCommand(example),
    compareCommand(),
    addCommand(),
    checkCommand(),
    initCommand(),
    evaluateCommand(),
    predictCommand(),
    bundleCommand(),
    embedCommand(),
    cacheCommand(),
    scoreCommand(),
    explainCommand(),
    pretrainCommand(),
    tabularCommand(),
  ];
  for (const command of commands) program.addCommand(command.exitOverride());
  try {
    await program.parseAsync(args.length > 0 ? args : ['--help'], { from: 'user' });
  } catch (error) {
    process.exitCode = await report(error);
  }
}

async function report(error: unknown): Promise<number> {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT.input;
  const { InputError } = await import('@fewfold/api');
  const isInput = error instanceof InputError;
  if (!isInput || process.env.FEWFOLD_DEBUG) console.error(error);
  else process.stderr.write(`error: ${error.message.split('\n').map(printable).join('\n')}\n`);
  return isInput ? EXIT.input : EXIT.failure;
}
