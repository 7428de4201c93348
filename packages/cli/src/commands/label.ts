import type { LabelOptions, LabelServer, NextPhotos } from '@fewfold/app';
import { command, integer, type Subcommand } from '../command.js';
import { count, type Lines, printable, quoted } from '../terminal/text.js';
import { addressFlags, closedOnSignal } from './serve.js';

export function labelCommand(): Subcommand {
  return command('label', 'name a pile of unsorted photos, on a page that picks the most useful ones')
    .hides('seed')
    .argument('<pile>', 'a folder of photos')
    .requiredOption('--labels <file>', 'the CSV table of your answers, which need not exist yet')
    .option('--next <n>', 'open no page, and print the photos most worth naming next', integer)
    .option('--encoder <name>', "the configuration's encoder to use (default: its first)")
    .with(addressFlags)
    .runs(
      (api, options: LabelOptions) =>
        api.label(options).then((result) => ('url' in result ? closedOnSignal(result) : result)),
      (result, options) => ('url' in result ? serverLines(result, options) : nextLines(result)),
    );
}

function serverLines({ editUrl, photos, named }: LabelServer, { pile, labels }: LabelOptions): Lines {
  return [
    `${pile} has ${count(photos, 'photo')}, and ${labels} names ${named} of them.`,
    `To name more, open ${editUrl}`,
    'Each answer is saved at once. When you have had enough, press Ctrl-C, and name the rest with:',
    `  fewfold predict --support ${quoted(labels)} --unlabelled ${quoted(pile)} ${quoted(pile)} --csv`,
  ];
}

/** A line a photo, for a script: its file, and after a tab the suggestion, if there is one. */
function nextLines({ next }: NextPhotos): string {
  return next
    .map(({ file, suggested }) => [file, suggested ?? []].flat().map(printable).join('\t'))
    .join('\n');
}
