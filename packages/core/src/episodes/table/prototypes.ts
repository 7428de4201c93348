// A benchmark meets each image in many episodes, and copying its embedding to the kernel each time would cost more
// than the arithmetic. So an embedding goes into a table once, and an episode is a list of that table's rows.
import type { Encoder } from '../../context.js';
import type { ImageRef, Task } from '../../contracts.js';
import { strideOf } from '../../numeric/kernels.js';
import { type Matrix, matricesOf } from '../../numeric/matrix.js';
import { type SimilarityOptions, similarity } from '../../numeric/similarity.js';
import { byClass, classMeans } from '../../numeric/vectors.js';
import { memo } from '../../system/memo.js';
import { type Job, type Metric, Table } from './table.js';

/** A table is a second copy of the embeddings. Where they need more than this, none is kept. */
const MOST_BYTES = 2 ** 26;
/** A large block with a smaller share of repeats is drawn from far more images than would fit. */
const LEAST_REPEATS = 0.05;

/** Scorers on one encoder share its table. It is null once the embeddings have proved too large. */
const tables = new WeakMap<Encoder, ImageTable | null>();

/**
 * For each task, `similarity` of its queries and its `classMeans`, to the last bit. It is made for `scoreTasks`.
 * It always runs on this thread, so `_threads` changes nothing.
 */
export async function scoreByPrototypes(
  tasks: readonly Task[],
  encoder: Encoder,
  metric: SimilarityOptions,
  _threads?: number,
): Promise<Matrix[]> {
  if (!encoder.batchStatistics && !metric.centre) {
    const table = memo(tables, encoder, () => new ImageTable(encoder));
    const scores = await table?.score(tasks, metric);
    if (scores) return scores;
    tables.set(encoder, null);
  }
  const plain: Matrix[] = [];
  for (const { support, queries } of tasks) {
    const prototypes = classMeans(await encoder.borrow(support.images), support);
    plain.push(similarity(await encoder.borrow(queries), prototypes, metric));
  }
  return plain;
}

/** A table, and where each image is in it. */
class ImageTable {
  readonly #table: Table;
  readonly #addresses = new WeakMap<ImageRef, number>();
  #used = 0;

  constructor(private readonly encoder: Encoder) {
    this.#table = new Table(strideOf(encoder.width));
  }

  /** Nothing, if these tasks' embeddings do not fit in it. */
  async score(tasks: readonly Task[], { distance, temperature }: Metric): Promise<Matrix[] | undefined> {
    const { stride } = this.#table;
    const { missing, ...job } = this.#encode(tasks);
    const images = [...missing.keys()];
    const bytes = images.length * stride;
    const draws = tasks.reduce(
      (sum, { support, queries }) => sum + support.images.length + queries.length,
      0,
    );
    if (bytes > MOST_BYTES / 8 && images.length > (1 - LEAST_REPEATS) * draws) return undefined;
    const rows = images.length > 0 ? await this.encoder.borrow(images) : [];
    if (this.#used + bytes > MOST_BYTES || rows.some(({ length }) => length !== this.encoder.width))
      return undefined;
    // Nothing is awaited between giving out addresses and appending the rows, so calls may overlap.
    for (const [image, places] of missing) {
      for (const place of places) job.tasks[place] = this.#used;
      this.#addresses.set(image, this.#used);
      this.#used += stride;
    }
    const scores = this.#table.score({ ...job, rows, metric: { distance, temperature } });
    const shapes = tasks.map(({ support, queries }) => ({ rows: queries.length, cols: support.way }));
    return matricesOf(shapes, scores);
  }

  /** `missing` has the images that are not in the table yet, with the places that await their addresses. */
  #encode(tasks: readonly Task[]): Omit<Job, 'rows' | 'metric'> & { missing: Map<ImageRef, number[]> } {
    const sizes = { way: 0, queries: 0, scores: 0 };
    let length = 0;
    for (const { support, queries } of tasks) {
      length += 2 + support.way + support.images.length + queries.length;
      sizes.way = Math.max(sizes.way, support.way);
      sizes.queries = Math.max(sizes.queries, queries.length);
      sizes.scores += queries.length * support.way;
    }
    const words = new Uint32Array(length);
    const missing = new Map<ImageRef, number[]>();
    let at = 0;
    const list = (images: readonly ImageRef[]): void => {
      words[at++] = images.length;
      for (let i = 0; i < images.length; i++, at++) {
        const address = this.#addresses.get(images[i]);
        if (address === undefined) memo(missing, images[i], () => []).push(at);
        else words[at] = address;
      }
    };
    for (const { support, queries } of tasks) {
      words[at++] = support.way;
      for (const shots of byClass(support.images, support)) list(shots);
      list(queries);
    }
    return { ...sizes, tasks: words, missing };
  }
}
