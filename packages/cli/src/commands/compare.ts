import type { CompareOptions } from '@fewfold/api';
import type { Command } from 'commander';
import { command, decimal, EXIT, integer, integers, names, run, withData } from '../command.js';
import { comparisonLines } from '../terminal/comparison.js';

export function compareCommand(): Command {
  return comparing(command('compare', 'measure whether plug-ins improve a few-shot model')).action(
    runCompare,
  );
}

/** `example` is the configuration that ships with fewfold. */
export function demoCommand(example: string): Command {
  return comparing(command('demo', 'run compare on the embedded example')).action((flags: CompareOptions) =>
    runCompare({ config: example, ...flags }),
  );
}

function comparing(command: Command): Command {
  command
    .option('--baseline <names>', 'the models to improve (default: all that can run)', names)
    .option('--with <names>', 'plug-ins to fuse with each, or auto (default: all that can run)', names)
    .option('--fusion <rules>', "mean, calibrated, or a plug-in's rule (default: the first two)", names)
    .option('--way <n>', 'classes per episode (default: 5)', integer)
    .option('--shot <list>', 'support images per class, as in 1,5 (default: 1)', integers)
    .option('--query <n>', 'queries per class (default: 15)', integer)
    .option('--episodes <n>', 'test episodes (default: 1000)', integer)
    .option('--episodes-file <file>', 'use frozen episodes')
    .option('--save-episodes <file>', 'write the episodes')
    .option(
      '--min-gain <fraction>',
      'exit with status 3 unless every class interval starts at or above it',
      decimal,
    );
  return withData(command);
}

async function runCompare(flags: CompareOptions): Promise<void> {
  const { gate } = await run(flags, (api, options) => api.compare(options), comparisonLines);
  if (!gate || gate.passed) return;
  process.stderr.write(
    `gate failed: not every ensemble's class interval starts at or above ${gate.minGain}.\n`,
  );
  process.exitCode = EXIT.gate;
}
