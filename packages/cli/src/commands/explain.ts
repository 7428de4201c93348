import type { ExplainOptions, Explanation } from '@fewfold/app';
import { command, integer, names, type Subcommand } from '../command.js';
import { table } from '../terminal/table.js';
import type { Lines } from '../terminal/text.js';

type Flags = ExplainOptions & { a: string; b: string };

const DEFAULT_OUT = 'explanation.png';

export function explainCommand(): Subcommand {
  return command('explain', "show which parts of two images a pair's score rests on")
    .argument('<a>', 'an image, taken as the support')
    .argument('<b>', 'another, taken as the query')
    .requiredOption('--scorer <names>', 'one scorer, or several to stand side by side', names)
    .option('--method <name>', 'attention or lime (default: attention)')
    .option('--samples <n>', 'variants of each image that lime scores (default: 1000)', integer)
    .option('--out <file>', `the picture, a .png or an .svg (default: ${DEFAULT_OUT}; none with --json)`)
    .withData()
    .runs(
      (api, { a, b, out, ...flags }: Flags, json) =>
        api.explain({ ...flags, images: [a, b], out: json ? out : (out ?? DEFAULT_OUT) }),
      explanationLines,
    );
}

function explanationLines({ scorers }: Explanation, { out = DEFAULT_OUT }: Flags): Lines {
  const rows = Object.entries(scorers).map(([name, each]) => [
    name,
    each.scoreKind,
    each.score.toPrecision(4),
  ]);
  return [table(['Scorer', 'Kind', 'Score of the pair'], rows, 'll'), '', `Wrote ${out}.`];
}
