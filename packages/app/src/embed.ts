import { type Encoder, type ImageRef, InputError, writeAtomically } from '@fewfold/core';
import { Cache, type EncoderStores, sourceOf } from '@fewfold/vision';
import { checkOptions } from './check-options.js';
import { checkOutputs } from './output-paths.js';
import { type CommonOptions, listOf, type Names } from './workspace/options.js';
import { openWorkspace } from './workspace/workspace.js';

export interface EmbedOptions extends CommonOptions {
  /** Default: every encoder that can be cached. */
  readonly encoder?: Names;
  /** `i/n`: the i-th of n equal shares. Counting from 0 or from 1 covers them all. */
  readonly shard?: string;
  /** Embeds the mirror images too, for `:flip` and `--with auto`. `out` then holds the means of the two. */
  readonly flip?: boolean;
  /** Writes one encoder's embeddings as `.npy`, and beside it `.index.json`, which says what each row is. */
  readonly out?: string;
}

export interface EmbedResult {
  readonly version: 1;
  readonly images: number;
  /** How many embeddings each encoder had to compute. The rest were in the cache. */
  readonly encoders: Readonly<
    Record<string, { readonly computed: number; readonly shape: readonly number[] }>
  >;
  readonly out?: string;
  readonly index?: string;
  readonly warnings: readonly string[];
}

/** Fills the cache for a dataset. It keeps what an interrupted run had done, and many runs may share one cache. */
export async function embed(options: EmbedOptions = {}): Promise<EmbedResult> {
  checkOptions(options);
  const { out, flip } = options;
  const inShard = shardOf(options.shard);
  if (out !== undefined && options.shard !== undefined)
    throw new InputError('--out would hold one shard only. Run it without --shard once the shards are done.');
  const workspace = await openWorkspace(options);
  const { config } = workspace;
  const index = out?.replace(/(\.npy)?$/i, '.index.json');
  checkOutputs({ '--out': out, 'the index of --out': index }, workspace.inputs);
  const cacheable = Object.entries(config.encoders ?? {}).filter(([, entry]) => !entry.batchStatistics);
  const names = options.encoder === undefined ? cacheable.map(([name]) => name) : listOf(options.encoder);
  if (names.length === 0) throw new InputError('the configuration has no encoder that can be cached.');
  if (out !== undefined && names.length > 1)
    throw new InputError(`--out takes one --encoder, of ${names.join(', ')}.`);

  const dataset = await workspace.data.dataset();
  const rows = (['train', 'val', 'test', 'unsplit'] as const)
    .flatMap((split) =>
      (dataset[split] ?? []).flatMap(({ name, images }) => images.map((image) => ({ image, name, split }))),
    )
    .filter((_, row) => inShard(row));
  const images = rows.map(({ image }) => image);

  // Filling the cache is the whole job, unless there is a file to write.
  const cache = out === undefined ? new Cache(options.cacheDir, refuse) : workspace.cache;
  let computed = 0;
  const models = workspace.modelsWith(counting(cache, () => computed++));
  // InfoPatch keeps the mean of each map, which is another entry of the cache.
  const pooled = Object.values(config.scorers ?? {}).map(
    ({ type, encoder }) => type === 'infopatch' && encoder,
  );
  const encoders: [string, EmbedResult['encoders'][string]][] = [];
  for (const name of names) {
    const encoder = await models.encoder(name, { flip });
    if (encoder.batchStatistics)
      throw new InputError(
        `encoder "${name}" uses batch statistics, so an image has no embedding of its own.`,
      );
    computed = 0;
    await encoder.borrow(images);
    if (out === undefined && pooled.includes(name))
      await (await models.encoder(name, { flip, pool: 'mean' })).borrow(images);
    encoders.push([name, { computed, shape: encoder.shape }]);
    if (out !== undefined) writeAtomically(out, await npyOf(encoder, images));
  }

  if (index !== undefined) {
    const entries = rows.map(({ image, name, split }) => ({
      file: sourceOf(image).name,
      class: name,
      split: split === 'unsplit' ? null : split,
    }));
    writeAtomically(
      index,
      JSON.stringify({
        version: 1,
        encoder: names[0],
        flip: !!(flip || config.encoders?.[names[0]].flip),
        rows: entries,
      }),
    );
  }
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

function counting(cache: Cache, count: () => void): EncoderStores {
  return {
    bytes: cache.bytes,
    embeddings(fingerprint) {
      const store = cache.embeddings(fingerprint);
      return {
        read: (digests) => store.read(digests),
        flush: () => store.flush(),
        add(digest, embedding) {
          count();
          store.add(digest, embedding);
        },
      };
    },
  };
}

/** NumPy's format 1.0: a header padded to 64 bytes, then the values. */
async function npyOf(encoder: Encoder, images: readonly ImageRef[]): Promise<Uint8Array> {
  const shape = [images.length, ...encoder.shape].map((size) => `${size},`).join(' ');
  const description = `{'descr': '<f4', 'fortran_order': False, 'shape': (${shape}), }`;
  const header = Buffer.alloc(Math.ceil((11 + description.length) / 64) * 64, ' ');
  header.write(`\x93NUMPY\x01\x00  ${description}`, 'latin1');
  header.writeUInt16LE(header.length - 10, 8);
  header.write('\n', header.length - 1);
  const vectors = await encoder.borrow(images);
  return Buffer.concat([
    header,
    ...vectors.map(({ buffer, byteOffset, byteLength }) => new Uint8Array(buffer, byteOffset, byteLength)),
  ]);
}
