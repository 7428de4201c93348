import type { EmbedOptions, EmbedResult } from '@fewfold/app';
import { command, names, type Subcommand } from '../command.js';
import { count, type Lines } from '../terminal/text.js';

export function embedCommand(): Subcommand {
  return command('embed', "fill the cache with a dataset's embeddings")
    .hides('seed', 'fit-seed')
    .option('--encoder <names>', 'the encoders (default: all that can be cached)', names)
    .option('--shard <i/n>', 'do one of n shares, as one job of an array')
    .option('--flip', 'embed the mirror images too; --out then holds the means of the two')
    .option('--out <file>', "also write one encoder's embeddings as .npy, with an index")
    .withData()
    .runs((api, options: EmbedOptions) => api.embed(options), embedLines);
}

function embedLines({ images, encoders, out, index }: EmbedResult): Lines {
  const lines = Object.entries(encoders).map(
    ([name, { computed }]) => `${name}: ${count(images, 'image')}, ${count(computed, 'new embedding')}.`,
  );
  return [lines, out && `Wrote ${out} and ${index}.`];
}
