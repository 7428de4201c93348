import type { EmbedOptions, EmbedResult } from '@fewfold/app';
import type { Command } from 'commander';
import { command, names, run, withData } from '../command.js';
import { count, printable } from '../terminal/text.js';

export function embedCommand(): Command {
  return withData(
    command('embed', "fill the cache with a dataset's embeddings", ['seed', 'fit-seed'])
      .option('--encoder <names>', 'the encoders (default: all that can be cached)', names)
      .option('--shard <i/n>', 'do one of n shares, as one job of an array')
      .option('--flip', 'embed the mirror images too; --out then holds the means of the two')
      .option('--out <file>', "also write one encoder's embeddings as .npy, with an index"),
  ).action((flags: EmbedOptions) => run(flags, (api, options) => api.embed(options), embedLines));
}

function embedLines({ images, encoders, out, index }: EmbedResult): string[] {
  const lines = Object.entries(encoders).map(
    ([name, { computed }]) => `${name}: ${count(images, 'image')}, ${count(computed, 'new embedding')}.`,
  );
  return [...lines, ...(out ? [`Wrote ${out} and ${index}.`] : [])].map(printable);
}
