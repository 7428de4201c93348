import { InputError, writeAtomically } from '@fewfold/core';
import { sourceOf } from '@fewfold/datasets';
import { Cache, type OnnxEncoder } from '@fewfold/vision';
import { optionsChecker } from '../options/check-options.js';
import { COMMON, type CommandResult, type CommonOptions, listOf } from '../options/common.js';
import { flag, names, type OptionsOf, text } from '../options/rules.js';
import { PARTS } from '../workspace/data.js';
import { checkOutputs } from '../workspace/output-paths.js';
import { openWorkspace } from '../workspace/workspace.js';
import { npyOf } from './npy.js';

const EMBED = {
  /** Default: every encoder that can be cached. */
  encoder: names,
  /** `i/n`: the i-th of n equal shares. Counting from 0 or from 1 covers them all. */
  shard: text,
  /** Embeds the mirror images too, for `:flip` and `--with auto`. `out` then holds the means of the two. */
  flip: flag,
  /** Writes one encoder's embeddings as `.npy`, and beside it `.index.json`, which says what each row is. */
  out: text,
};

export interface EmbedOptions extends CommonOptions, OptionsOf<typeof EMBED> {}

const checkOptions = optionsChecker<EmbedOptions>('embed', {
  ...COMMON,
  ...EMBED,
  seed: null,
  fitSeed: null,
});

export interface EmbedResult extends CommandResult {
  readonly images: number;
  /** How many embeddings each encoder had to compute. The rest were in the cache. */
  readonly encoders: Readonly<
    Record<string, { readonly computed: number; readonly shape: readonly number[] }>
  >;
  readonly out?: string;
  readonly index?: string;
}

/** Fills the cache for a dataset. It keeps what an interrupted run had done, and many runs may share one cache. */
export async function embed(given: EmbedOptions = {}): Promise<EmbedResult> {
  const options = checkOptions(given);
  const { out, flip } = options;
  const inShard = shardOf(options.shard);
  if (out !== undefined && options.shard !== undefined)
    throw new InputError('--out would hold one shard only. Run it without --shard once the shards are done.');
  // Filling the cache is the whole job, unless there is a file to write.
  const workspace = await openWorkspace(options, undefined, ({ cache }) => ({
    stores: out === undefined ? new Cache(options.cacheDir, refuse) : cache,
  }));
  const { config, data, models, registry, inputs } = workspace;
  const index = out?.replace(/(\.npy)?$/i, '.index.json');
  checkOutputs({ '--out': out, 'the index of --out': index }, inputs);
  const cacheable = Object.entries(config.encoders ?? {}).filter(([, entry]) => !entry.batchStatistics);
  const names = options.encoder === undefined ? cacheable.map(([name]) => name) : listOf(options.encoder);
  if (names.length === 0) throw new InputError('the configuration has no encoder that can be cached.');
  if (out !== undefined && names.length > 1)
    throw new InputError(`--out takes one --encoder, of ${names.join(', ')}.`);

  const dataset = await data.dataset();
  const rows = PARTS.flatMap((split) =>
    (dataset[split] ?? []).flatMap(({ name, images }) => images.map((image) => ({ image, name, split }))),
  ).filter((_, row) => inShard(row));
  const images = rows.map(({ image }) => image);

  // Some types keep the mean of each map, which is another entry of the cache.
  const pooled = Object.values(config.scorers ?? {}).map(
    ({ type, encoder }) => registry.types.get(type)?.averagesMaps && encoder,
  );
  const opened = new Set<OnnxEncoder>();
  for (const name of names) {
    const encoder = await models.encoder(name, { flip });
    if (encoder.batchStatistics)
      throw new InputError(
        `encoder "${name}" uses batch statistics, so an image has no embedding of its own.`,
      );
    opened.add(encoder);
    if (!out && pooled.includes(name)) opened.add(await models.encoder(name, { flip, pool: 'mean' }));
  }
  await Promise.all([...opened].map((encoder) => encoder.borrow(images)));
  if (out && index) {
    writeAtomically(out, await npyOf([...opened][0], images));
    const entries = rows.map(({ image, name, split }) => ({
      file: sourceOf(image).name,
      class: name,
      split: split === 'unsplit' ? null : split,
    }));
    const isFlipped = !!(flip || config.encoders?.[names[0]].flip);
    writeAtomically(index, JSON.stringify({ version: 1, encoder: names[0], flip: isFlipped, rows: entries }));
  }
  const encoders = names.map((name) => {
    const own = [...opened].filter((encoder) => encoder.name === name);
    return [name, { computed: own.reduce((sum, each) => sum + each.computed(), 0), shape: own[0].shape }];
  });
  return {
    version: 1,
    images: images.length,
    encoders: Object.fromEntries(encoders),
    out,
    index,
    warnings: workspace.reporter.warnings,
  };
}

function shardOf(shard = '0/1'): (row: number) => boolean {
  const [, index, count] = /^(\d+)\/(\d+)$/.exec(shard)?.map(Number) ?? [];
  if (count >= 1 && index <= count) return (row) => row % count === index % count;
  throw new InputError(`a shard is i/n with i from 0 to n, such as 2/8, not "${shard}".`);
}

function refuse(message: string): never {
  throw new InputError(message);
}
