import { CommanderError } from 'commander';
import { EXIT } from './command.js';
import { createProgram } from './program.js';
import { printable } from './terminal/text.js';

/** Runs the command line, and sets the exit status. `example` is the path of the embedded configuration. */
export async function main(args: readonly string[], example: string): Promise<void> {
  // A reader that has seen enough, such as head, is no fault.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
  try {
    await createProgram(example).parseAsync(args.length > 0 ? args : ['--help'], { from: 'user' });
  } catch (error) {
    process.exitCode = await report(error);
  }
}

async function report(error: unknown): Promise<number> {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT.input;
  const { InputError } = await import('@fewfold/app');
  const isInput = error instanceof InputError;
  if (!isInput || process.env.FEWFOLD_DEBUG) console.error(error);
  else process.stderr.write(`error: ${error.message.split('\n').map(printable).join('\n')}\n`);
  return isInput ? EXIT.input : EXIT.failure;
}
