import type { LabelOptions, LabelServer, NextPhotos } from '@fewfold/app';
import type { Command } from 'commander';
import { command, integer, run } from '../command.js';
import { count, printable, quoted } from '../terminal/text.js';
import { closedOnSignal, withAddress } from './serve.js';

export function labelCommand(): Command {
  return withAddress(
    command('label', 'name a pile of unsorted photos, on a page that picks the most useful ones', ['seed'])
      .argument('<pile>', 'a folder of photos')
      .requiredOption('--labels <file>', 'the CSV table of your answers, which need not exist yet')
      .option('--next <n>', 'open no page, and print the photos most worth naming next', integer)
      .option('--encoder <name>', "the configuration's encoder to use (default: its first)"),
  ).action((pile: string, flags: Omit<LabelOptions, 'pile'>) =>
    run(
      { ...flags, pile },
      async (api, options) => {
        const result = await api.label(options);
        return 'url' in result ? closedOnSignal(result) : result;
      },
      (result) => ('url' in result ? serverLines(result, pile, flags.labels) : nextLines(result)),
    ),
  );
}

function serverLines({ editUrl, photos, named }: LabelServer, pile: string, labels: string): string[] {
  return [
    `${pile} has ${count(photos, 'photo')}, and ${labels} names ${named} of them.`,
    `To name more, open ${editUrl}`,
    'Each answer is saved at once. When you have had enough, press Ctrl-C, and name the rest with:',
    `  fewfold predict --support ${quoted(labels)} --unlabelled ${quoted(pile)} ${quoted(pile)} --csv`,
  ].map(printable);
}

/** A line a photo, for a script: its file, and after a tab the suggestion, if there is one. */
function nextLines({ next }: NextPhotos): string[] {
  return next.map(({ file, suggested }) => [file, suggested ?? []].flat().map(printable).join('\t'));
}
