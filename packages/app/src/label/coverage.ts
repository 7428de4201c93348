import { chunks, once, similarity, type Vector } from '@fewfold/core';
import type { Photo } from './assessment.js';

/** Typical photos are sought among so many. */
const SAMPLED = 1500;

/** How far each photo of a pile is from the nearest one that has been asked about. Distances are squared. */
export class Coverage {
  readonly #asked = new Set<Photo>();
  readonly #points: readonly Vector[];
  readonly #distances: Float32Array;
  readonly #sample: readonly Vector[];

  /** `photos` is in random order. */
  constructor(private readonly photos: readonly Photo[]) {
    this.#points = photos.map(({ point }) => point);
    this.#sample = this.#points.slice(0, SAMPLED);
    // No two points are further apart than two opposite unit vectors.
    this.#distances = new Float32Array(photos.length).fill(4);
  }

  add(photos: readonly Photo[]): void {
    const fresh = photos.filter((photo) => !this.#asked.has(photo));
    for (const photo of fresh) this.#asked.add(photo);
    for (const some of chunks(fresh, 128)) {
      const { rows, cols, data } = distances(
        this.#points,
        some.map(({ point }) => point),
      );
      for (let row = 0; row < rows; row++)
        for (let col = 0; col < cols; col++)
          this.#distances[row] = Math.min(this.#distances[row], data[row * cols + col]);
    }
  }

  /** The photo that would bring the rest nearest to an asked one. Repeated, this is greedy k-medoids, for any k. */
  typical(isOpen: (photo: Photo) => boolean): Photo | undefined {
    const { rows, data } = this.#among();
    const gainOf = (row: number): number => {
      let gain = 0;
      for (let i = 0; i < rows; i++) gain += Math.max(0, this.#distances[i] - data[row * rows + i]);
      return gain;
    };
    return this.#best(rows, isOpen, gainOf);
  }

  /** The photo that is farthest from all the asked ones. A rare class is found so, even where it is no cause of doubt. */
  unusual(isOpen: (photo: Photo) => boolean): Photo | undefined {
    return this.#best(this.photos.length, isOpen, (i) => this.#distances[i]);
  }

  /** The photos that are no copy of an asked one. */
  unlikeAsked(): Photo[] {
    return this.photos.filter((_, i) => this.#distances[i] > 1e-4);
  }

  readonly #among = once(() => distances(this.#sample, this.#sample));

  #best(
    count: number,
    isOpen: (photo: Photo) => boolean,
    worthOf: (place: number) => number,
  ): Photo | undefined {
    let [best, most] = [-1, -1];
    for (let i = 0; i < count; i++) {
      const worth = isOpen(this.photos[i]) ? worthOf(i) : -1;
      if (worth > most) [best, most] = [i, worth];
    }
    return this.photos[best];
  }
}

function distances(left: readonly Vector[], right: readonly Vector[]) {
  const found = similarity(left, right, { distance: 'squared-euclidean' });
  return { ...found, data: found.data.map((value) => -value) };
}
