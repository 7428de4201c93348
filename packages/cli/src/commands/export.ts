import type { ExportOptions, ExportResult } from '@fewfold/app';
import { command, EXIT, PLUGIN, type Subcommand } from '../command.js';
import { table } from '../terminal/table.js';
import { count, type Lines, megabytes, wrap } from '../terminal/text.js';

const IMAGES = {
  unresized: "Generated, at the model's size",
  resized: 'Generated, of other sizes',
  given: 'Yours',
};

export function exportCommand(): Subcommand {
  return command('export', 'write a bundle as one ONNX graph, from pixels to probabilities')
    .hides('config', 'seed', 'fit-seed', 'cache-dir')
    .argument('[images...]', 'images, and folders of them, on which to compare the graph with the bundle')
    .requiredOption('--bundle <file>', 'the bundle')
    .requiredOption('--out <file>', 'the file to write')
    .option(...PLUGIN)
    .runs((api, options: ExportOptions) => api.exportBundle(options), exportLines, conclude);
}

function conclude({ passed }: ExportResult): void {
  if (!passed) process.exitCode = EXIT.gate;
}

function exportLines({ out, bytes, scorer, classes, agreement, passed }: ExportResult): Lines {
  const rows = agreement.map(({ images, count, sameLabel, difference }) => [
    IMAGES[images],
    `${sameLabel} of ${count}`,
    difference.toFixed(4),
  ]);
  const cause = agreement[0].passed
    ? 'They part only where images are decoded and resized, most with "decode": "reduced", int8 or a forest. ' +
      'Bundle it without those, or export with no images to take it as it is.'
    : `Does each "toGraph" of ${scorer} match its "score"?`;
  const verdict = passed
    ? `Wrote ${out} (${megabytes(bytes)}): ${scorer} with ${count(classes.length, 'class', 'classes')}.`
    : `The graph does not answer as the bundle does, so ${out} was not written. ${cause}`;
  return [table(['Images', 'Same label', 'Largest difference in probability'], rows), '', wrap(verdict)];
}
