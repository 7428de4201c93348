// A benchmark meets each image in many episodes, and copying its embedding to the kernel each time would cost more
// than the arithmetic. So an embedding goes into a table once, and an episode is a list of that table's rows.
import type { Encoder } from '../context.js';
import type { ImageRef, Task } from '../contracts.js';
import { Heap, strideOf } from '../numeric/kernels.js';
import type { Matrix } from '../numeric/matrix.js';
import { compareRows, type SimilarityOptions, similarity } from '../numeric/similarity.js';
import { byClass, classMeans } from '../numeric/vectors.js';
import { memo } from '../system/memo.js';

/** A table is a second copy of the embeddings. Where they need more than this, none is kept. */
const MOST_BYTES = 2 ** 26;
/** A large block with a smaller share of repeats is drawn from far more images than would fit. */
const LEAST_REPEATS = 0.05;

/** Scorers on one encoder share its table. It is null once the embeddings have proved too large. */
const tables = new WeakMap<Encoder, Table | null>();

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
    const scores = await memo(tables, encoder, () => new Table(encoder))?.score(tasks, metric);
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

/** Embeddings in the kernels' own memory, where they are read in place. */
class Table {
  readonly #heap = new Heap();
  readonly #addresses = new WeakMap<ImageRef, number>();
  #used = 0;

  constructor(private readonly encoder: Encoder) {}

  /** Nothing, if these tasks' embeddings do not fit in it. */
  async score(tasks: readonly Task[], metric: SimilarityOptions): Promise<Matrix[] | undefined> {
    const missing = new Set<ImageRef>();
    const addressOf = (image: ImageRef): number => {
      const address = this.#addresses.get(image);
      if (address === undefined) missing.add(image);
      return address ?? 0;
    };
    const located = tasks.map(({ support, queries }) => ({
      classes: byClass(support.images.map(addressOf), support),
      queries: queries.map(addressOf),
    }));
    if (missing.size === 0)
      return located.map(({ classes, queries }) => this.#compare(classes, queries, metric));
    const { width } = this.encoder;
    const stride = strideOf(width);
    const images = [...missing];
    const bytes = images.length * stride;
    const draws = tasks.reduce((sum, task) => sum + task.support.images.length + task.queries.length, 0);
    if (bytes > MOST_BYTES / 8 && images.length > (1 - LEAST_REPEATS) * draws) return undefined;
    const rows = await this.encoder.borrow(images);
    if (this.#used + bytes > MOST_BYTES || rows.some(({ length }) => length !== width)) return undefined;
    // Nothing is awaited between giving out addresses and appending the rows, so calls may overlap.
    for (const [i, image] of images.entries()) this.#addresses.set(image, this.#used + i * stride);
    this.#used = this.#heap.put(rows, this.#used, stride);
    return this.score(tasks, metric);
  }

  /** One task, as the addresses of each class's support and of its queries. */
  #compare(classes: readonly number[][], queries: number[], metric: SimilarityOptions): Matrix {
    const stride = strideOf(this.encoder.width);
    // Byte offsets of [the table | unit queries | prototypes | one class's addresses].
    const prototypesAt = this.#used + queries.length * stride;
    const listAt = prototypesAt + classes.length * stride;
    for (const [label, shots] of classes.entries()) {
      const { kernels, words } = this.#heap.reserve(listAt + 4 * shots.length);
      words.set(shots, listAt / 4);
      kernels.average(listAt, shots.length, stride, prototypesAt + label * stride);
    }
    // Scaled in a copy, because the row itself may be another task's support.
    const unitCopy = (address: number, i: number): number => {
      this.#heap.kernels.normalize(address, 1, stride, this.#used + i * stride);
      return this.#used + i * stride;
    };
    const rows = metric.distance === 'cosine' ? queries.map(unitCopy) : queries;
    return compareRows(this.#heap, rows, prototypesAt, classes.length, stride, metric);
  }
}
