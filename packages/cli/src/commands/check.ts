import type { CheckOptions, CheckReport, ScorerChecks } from '@fewfold/app';
import type { Command } from 'commander';
import { command, EXIT, integer, run, withData } from '../command.js';
import { COLUMNS, printable, wrap } from '../terminal/text.js';

type Flags = Omit<CheckOptions, 'preview'> & { preview?: string | true };

export function checkCommand(): Command {
  return withData(
    command('check', 'test scorers for the mistakes that raise no error')
      .argument('[names...]', 'the scorers (default: all)')
      .option('--way <n>', 'classes per trial episode (default: 4)', integer)
      .option('--shot <n>', 'support images per class (default: 2)', integer)
      .option('--preview [out.png]', 'save a dataset image as the model sees it (default: preview.png)'),
  ).action((given: string[], { preview: value, ...flags }: Flags) => {
    // In "--preview protonet" the flag has taken a scorer for its value.
    const tookName = typeof value === 'string' && !/[./\\]/.test(value);
    const names = tookName ? [value, ...given] : given;
    const preview = value === true || tookName ? 'preview.png' : value;
    const scorer = names.length > 0 ? names : undefined;
    return run({ ...flags, scorer, preview }, (api, options) => api.check(options), checkLines, conclude);
  });
}

function conclude({ passed, scorers }: CheckReport): void {
  const errors = scorers.flatMap(({ error }) => error ?? []);
  for (const error of errors) process.stderr.write(`error: ${printable(error)}\n`);
  if (!passed) process.exitCode = errors.length > 0 ? EXIT.input : EXIT.gate;
}

function checkLines({ scorers, layers, previews, passed }: CheckReport): string[] {
  const failed = scorers.filter((each) => !each.passed).map(({ name }) => name);
  return [
    ...scorers.flatMap(scorerLines),
    ...Object.entries(layers).flatMap(layerLines),
    ...previews.map((path) => `Wrote ${printable(path)}.`),
    ...wrap(passed ? 'No check failed.' : `Failed: ${failed.join(', ')}.`),
  ];
}

function layerLines([encoder, layers]: [string, CheckReport['layers'][string]]): string[] {
  if (layers.length === 0) return [];
  const lines = layers.map(({ name, shape }) => `  ${name}  [${shape.join(', ')}]`);
  return [`The encoder "${encoder}" has these inner layers:`, ...lines, ''].map(printable);
}

function scorerLines({ name, checks, error }: ScorerChecks): string[] {
  const marks = { passed: 'ok  ', failed: 'FAIL', skipped: 'skip' };
  const lines = checks.flatMap(({ name, status, message }) =>
    wrap(message ? `${name}: ${message}` : name, COLUMNS - 8).map(
      (line, i) => `  ${i ? '    ' : marks[status]}  ${line}`,
    ),
  );
  return [printable(name), ...(error ? ['  FAIL  it cannot be built'] : lines), ''];
}
