import type { ExportOptions, ExportResult } from '@fewfold/app';
import type { Command } from 'commander';
import { command, EXIT, names, run } from '../command.js';
import { table } from '../terminal/table.js';
import { count, megabytes, wrap } from '../terminal/text.js';

const IMAGES = {
  unresized: "Generated, at the model's size",
  resized: 'Generated, of other sizes',
  given: 'Yours',
};

export function exportCommand(): Command {
  const idle = ['config', 'seed', 'fit-seed', 'cache-dir'];
  return command('export', 'write a bundle as one ONNX graph, from pixels to probabilities', idle)
    .argument('[images...]', 'images, and folders of them, on which to compare the graph with the bundle')
    .requiredOption('--bundle <file>', 'the bundle')
    .requiredOption('--out <file>', 'the file to write')
    .option('--plugin <module>', 'a plug-in that the bundle needs', names)
    .action((images: string[], { plugin, ...flags }: ExportOptions & { plugin?: string[] }) => {
      const options = { ...flags, images, pluginModules: plugin };
      return run(options, (api, given) => api.exportBundle(given), exportLines, conclude);
    });
}

function conclude({ passed }: ExportResult): void {
  if (!passed) process.exitCode = EXIT.gate;
}

function exportLines({ out, bytes, scorer, classes, agreement, passed }: ExportResult): string[] {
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
  return [
    ...table(['Images', 'Same label', 'Largest difference in probability'], rows, 'lrr'),
    '',
    ...wrap(verdict),
  ];
}
