import { Heap } from '../../numeric/kernels.js';
import type { Vector } from '../../numeric/matrix.js';
import { hasUnitKeys, isEuclidean, type SimilarityOptions, similaritiesAt } from '../../numeric/metric.js';

export type Metric = Omit<SimilarityOptions, 'centre'>;

export interface Job {
  /** Rows to append first. */
  readonly rows: readonly Vector[];
  /**
   * Task after task: its way; the support of each class; its queries. Each of those lists is its length, and then
   * the addresses of its rows.
   */
  readonly tasks: Uint32Array;
  /** The most classes and queries in one task, and the number of scores in all of them. */
  readonly way: number;
  readonly queries: number;
  readonly scores: number;
  readonly metric: Metric;
}

/** Embeddings in the kernels' own memory, where they are read in place. Row r has the address r × stride. */
export class Table {
  readonly #heap = new Heap();
  #used = 0;

  constructor(readonly stride: number) {}

  /** Every task's [queries, way], one after another. */
  score({ rows, tasks, metric, ...most }: Job): Float32Array {
    const { stride } = this;
    const { distance } = metric;
    this.#append(rows);
    // Byte offsets of [the table | prototypes | unit queries | tasks | result].
    const prototypesAt = this.#used;
    const unitsAt = prototypesAt + most.way * stride;
    const tasksAt = unitsAt + (distance === 'cosine' ? most.queries * stride : 0);
    const resultAt = tasksAt + tasks.byteLength;
    const { kernels, words } = this.#heap.reserve(resultAt + 4 * most.scores);
    words.set(tasks, tasksAt / 4);

    for (let at = tasksAt / 4, out = resultAt; at < resultAt / 4; ) {
      const way = words[at++];
      for (let label = 0; label < way; label++) {
        const shots = words[at++];
        kernels.average(4 * at, shots, stride, prototypesAt + label * stride);
        at += shots;
      }
      if (hasUnitKeys(distance)) kernels.normalize(prototypesAt, way, stride);
      const queries = words[at++];
      if (distance === 'cosine') this.#useUnitCopies(words.subarray(at, at + queries), unitsAt);
      kernels.compare(4 * at, queries, prototypesAt, way, stride, isEuclidean(distance), out);
      at += queries;
      out += 4 * queries * way;
    }
    return similaritiesAt(this.#heap, resultAt, most.scores, metric);
  }

  #append(rows: readonly Vector[]): void {
    const { floats } = this.#heap.reserve(this.#used + rows.length * this.stride);
    for (const row of rows) {
      const start = this.#used / 4;
      this.#used += this.stride;
      floats.set(row, start);
      floats.fill(0, start + row.length, this.#used / 4);
    }
  }

  /** Points the addresses at copies of unit length. The rows themselves may be another task's support. */
  #useUnitCopies(addresses: Uint32Array, to: number): void {
    const { kernels, floats } = this.#heap;
    for (let i = 0; i < addresses.length; i++) {
      const [row, copy] = [addresses[i], to + i * this.stride];
      floats.copyWithin(copy / 4, row / 4, (row + this.stride) / 4);
      addresses[i] = copy;
    }
    kernels.normalize(to, addresses.length, this.stride);
  }
}
