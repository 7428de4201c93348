import type { CheckOptions, CheckReport, ScorerChecks } from '@fewfold/api';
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
      .option('--preview [file]', 'save an image as the model sees it (default: preview.png)'),
  ).action(async (names: string[], { preview, ...flags }: Flags) => {
    const { passed, scorers } = await run(
      {
        ...flags,
        scorer: names.length > 0 ? names : undefined,
        preview: preview === true ? 'preview.png' : preview,
      },
      (api, options) => api.check(options),
      checkLines,
    );
    const errors = scorers.flatMap(({ error }) => error ?? []);
    for (const error of errors) process.stderr.write(`error: ${printable(error)}\n`);
    if (!passed) process.exitCode = errors.length > 0 ? EXIT.input : EXIT.gate;
  });
}

function checkLines({ scorers, previews, passed }: CheckReport): string[] {
  const failed = scorers.filter((each) => !each.passed).map(({ name }) => name);
  return [
    ...scorers.flatMap(scorerLines),
    ...previews.map((path) => `Wrote ${printable(path)}.`),
    ...wrap(passed ? 'No check failed.' : `Failed: ${failed.join(', ')}.`),
  ];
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
