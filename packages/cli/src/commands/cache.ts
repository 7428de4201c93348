import type { CacheOptions, CacheResult } from '@fewfold/app';
import { Argument, type Command } from 'commander';
import { command, run } from '../command.js';
import { count, megabytes, printable } from '../terminal/text.js';

export function cacheCommand(): Command {
  return command('cache', 'show the cache, or clear it', ['config', 'seed', 'fit-seed', 'threads', 'device'])
    .addArgument(
      new Argument('[action]', 'clear keeps downloaded models').choices(['show', 'clear']).default('show'),
    )
    .action((action: string, flags: CacheOptions) =>
      run({ ...flags, clear: action === 'clear' }, (api, options) => api.cache(options), cacheLines),
    );
}

function cacheLines({ folder, cleared, embeddings, fitted, limitBytes = 0 }: CacheResult): string[] {
  return [
    `${cleared ? 'Removed from' : 'In'} ${printable(folder)}:`,
    `  ${count(embeddings.images, 'embedding')} from ${count(embeddings.encoders, 'encoder')}, ${megabytes(embeddings.bytes)}`,
    `  ${count(fitted.entries, 'entry', 'entries')} of fitted state, ${megabytes(fitted.bytes)}`,
    `The limit is ${limitBytes / 1e9} GB (FEWFOLD_CACHE_LIMIT).`,
  ];
}
