import type { CacheOptions, CacheResult } from '@fewfold/app';
import { Argument } from 'commander';
import { command, type Subcommand } from '../command.js';
import { count, type Lines, megabytes } from '../terminal/text.js';

type Flags = CacheOptions & { action: string };

export function cacheCommand(): Subcommand {
  return command('cache', 'show the cache, or clear it')
    .hides('config', 'seed', 'fit-seed', 'threads', 'device')
    .addArgument(
      new Argument('[action]', 'clear keeps downloaded models').choices(['show', 'clear']).default('show'),
    )
    .runs(
      (api, { action, ...flags }: Flags) => api.cache({ ...flags, clear: action === 'clear' }),
      cacheLines,
    );
}

function cacheLines({ folder, cleared, embeddings, fitted, limitBytes = 0 }: CacheResult): Lines {
  return [
    `${cleared ? 'Removed from' : 'In'} ${folder}:`,
    `  ${count(embeddings.images, 'embedding')} from ${count(embeddings.encoders, 'encoder')}, ${megabytes(embeddings.bytes)}`,
    `  ${count(fitted.entries, 'entry', 'entries')} of fitted state, ${megabytes(fitted.bytes)}`,
    `The limit is ${limitBytes / 1e9} GB (FEWFOLD_CACHE_LIMIT).`,
  ];
}
