import type { ExplainOptions, Explanation } from '@fewfold/app';
import type { Command } from 'commander';
import { command, integer, names, run, withData } from '../command.js';
import { table } from '../terminal/table.js';
import { printable } from '../terminal/text.js';

const DEFAULT_OUT = 'explanation.png';

export function explainCommand(): Command {
  const explain = command('explain', "show which parts of two images a pair's score rests on")
    .argument('<a>', 'an image, taken as the support')
    .argument('<b>', 'another, taken as the query')
    .requiredOption('--scorer <names>', 'one scorer, or several to stand side by side', names)
    .option('--method <name>', 'attention or lime (default: attention)')
    .option('--samples <n>', 'variants of each image that lime scores (default: 1000)', integer)
    .option('--out <file>', `the picture, a .png or an .svg (default: ${DEFAULT_OUT}; none with --json)`);
  return withData(explain).action((a: string, b: string, flags: ExplainOptions & { json?: boolean }) => {
    const out = flags.out ?? (flags.json ? undefined : DEFAULT_OUT);
    return run(
      flags,
      (api, options) => api.explain({ ...options, images: [a, b], out }),
      (result) => [...scoreLines(result), '', printable(`Wrote ${out}.`)],
    );
  });
}

function scoreLines({ scorers }: Explanation): string[] {
  const rows = Object.entries(scorers).map(([name, { scoreKind, score }]) => [
    name,
    scoreKind,
    score.toPrecision(4),
  ]);
  return table(['Scorer', 'Kind', 'Score of the pair'], rows, 'llr');
}
