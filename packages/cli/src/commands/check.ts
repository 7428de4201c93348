import type { CheckOptions, CheckReport, CheckResult } from '@fewfold/app';
import { command, EXIT, integer, type Subcommand } from '../command.js';
import { COLUMNS, type Lines, printable, wrap } from '../terminal/text.js';

type Flags = Omit<CheckOptions, 'preview'> & { names: string[]; preview?: string | true };

const MARKS = { passed: 'ok  ', failed: 'FAIL', skipped: 'skip' };

export function checkCommand(): Subcommand {
  return command('check', 'test scorers for the mistakes that raise no error')
    .argument('[names...]', 'the scorers (default: all)')
    .option('--way <n>', 'classes per trial episode (default: 4)', integer)
    .option('--shot <n>', 'support images per class (default: 2)', integer)
    .option('--preview [out.png]', 'save a dataset image as the model sees it (default: preview.png)')
    .withData()
    .runs((api, flags: Flags) => api.check(optionsOf(flags)), checkLines, conclude);
}

function optionsOf({ names, preview: value, ...flags }: Flags): CheckOptions {
  // In "--preview protonet" the flag has taken a scorer for its value.
  const tookName = typeof value === 'string' && !/[./\\]/.test(value);
  const scorers = tookName ? [value, ...names] : names;
  const preview = value === true || tookName ? 'preview.png' : value;
  return { ...flags, scorer: scorers.length > 0 ? scorers : undefined, preview };
}

function conclude({ passed, scorers }: CheckReport): void {
  const errors = scorers.flatMap(({ error }) => error ?? []);
  for (const error of errors) process.stderr.write(`error: ${printable(error)}\n`);
  if (!passed) process.exitCode = errors.length > 0 ? EXIT.input : EXIT.gate;
}

function checkLines({ scorers, layers, previews, passed }: CheckReport): Lines {
  const failed = scorers.filter((each) => !each.passed).map(({ name }) => name);
  return [
    scorers.map(({ name, checks, error }) => [
      name,
      error ? '  FAIL  it cannot be built' : checks.map(resultLines),
      '',
    ]),
    Object.entries(layers).map(layerLines),
    previews.map((path) => `Wrote ${path}.`),
    wrap(passed ? 'No check failed.' : `Failed: ${failed.join(', ')}.`),
  ];
}

function layerLines([encoder, layers]: [string, CheckReport['layers'][string]]): Lines {
  const lines = layers.map(({ name, shape }) => `  ${name}  [${shape.join(', ')}]`);
  return lines.length > 0 ? [`The encoder "${encoder}" has these inner layers:`, lines, ''] : [];
}

function resultLines({ name, status, message }: CheckResult): Lines {
  const lines = wrap(message ? `${name}: ${message}` : name, COLUMNS - 8);
  return lines.map((line, i) => `  ${i ? '    ' : MARKS[status]}  ${line}`);
}
