// Which photo to ask about next: typical ones until there are two names a class, and then doubtful ones.
import { chunks, once, similarity } from '@fewfold/core';
import type { Question } from '@fewfold/serve';
import { type Assessment, type Photo, pointsIn } from './assessment.js';

const NAMES_A_CLASS = 2;
/** The first few answers say little about the number of classes. */
const LEAST_TYPICAL = 10;
/** What is asked after the typical photos, in turn. Doubt alone would never find a class that has no name yet. */
const LATER: (typeof REASONS)[number][] = [
  ...Array(4).fill('doubtful'),
  'typical',
  ...Array(4).fill('doubtful'),
  'unusual',
];
/** Each gives way to the next: there is no doubt before there are two classes, and the sample can run out. */
const REASONS = ['doubtful', 'typical', 'unusual'] as const;
/** Typical photos are sought among so many. */
const SAMPLED = 1500;
/** A photo this near to an asked one is a copy of it. */
const COPY = 1e-4;

export interface Asked {
  readonly photo: Photo;
  readonly reason: Question['reason'];
}

export class Questions {
  readonly #asked = new Set<Photo>();
  /** From each photo to the nearest that has been asked about. Distances are squared. */
  readonly #distances: Float32Array;
  readonly #amongSample = once(() => distances(this.photos.slice(0, SAMPLED)));

  /** `photos` is in random order. */
  constructor(private readonly photos: readonly Photo[]) {
    // No two points are further apart than two opposite unit vectors.
    this.#distances = new Float32Array(photos.length).fill(4);
  }

  markAsked(photos: readonly Photo[]): void {
    const fresh = photos.filter((photo) => !this.#asked.has(photo));
    for (const photo of fresh) this.#asked.add(photo);
    for (const some of chunks(fresh, 128)) {
      const { rows, cols, data } = distances(this.photos, some);
      for (let row = 0; row < rows; row++)
        for (let col = 0; col < cols; col++)
          this.#distances[row] = Math.min(this.#distances[row], data[row * cols + col]);
    }
  }

  /** The photo most worth naming after those that wait already. It counts as asked from then on. */
  next(assessment: Assessment, waiting: readonly Asked[]): Asked {
    const open = new Set(assessment.unnamed);
    for (const { photo } of waiting) open.delete(photo);
    const place =
      assessment.answers.filter(({ isRandom }) => !isRandom).length +
      waiting.filter(({ reason }) => reason !== 'random').length;
    const typicalOnes = Math.max(LEAST_TYPICAL, Math.round(NAMES_A_CLASS * expectedClasses(assessment)));
    const wanted = place < typicalOnes ? 'typical' : LATER[(place - typicalOnes) % LATER.length];
    const marginAt = (i: number) => assessment.guesses().get(this.photos[i])?.margin ?? Infinity;
    const worths = {
      doubtful: (i: number) => (this.#distances[i] > COPY ? -marginAt(i) : -Infinity),
      typical: (i: number) => (i < SAMPLED ? this.#gainOf(i) : -Infinity),
      // A rare class is found so, even where it is no cause of doubt.
      unusual: (i: number) => this.#distances[i],
    };
    for (const reason of REASONS.slice(REASONS.indexOf(wanted))) {
      let [photo, most]: [Photo | undefined, number] = [undefined, -Infinity];
      for (const [i, each] of this.photos.entries()) {
        const worth = open.has(each) ? worths[reason](i) : -Infinity;
        if (worth > most) [photo, most] = [each, worth];
      }
      if (!photo) continue;
      this.markAsked([photo]);
      return { photo, reason };
    }
    throw new Error('no photo is left to ask about.');
  }

  /** How much nearer a photo would bring the rest to an asked one. Taking the best each time is greedy k-medoids. */
  #gainOf(row: number): number {
    const { cols, data } = this.#amongSample();
    let gain = 0;
    for (let i = 0; i < cols; i++) gain += Math.max(0, this.#distances[i] - data[row * cols + i]);
    return gain;
  }
}

/** Those that were found, and more while many have been seen only once (Chao, 1984, with the correction for bias). */
function expectedClasses({ classes }: Assessment): number {
  const seen = (times: number) => [...classes.values()].filter(({ length }) => length === times).length;
  return classes.size + (seen(1) * (seen(1) - 1)) / (2 * (seen(2) + 1));
}

function distances(left: readonly Photo[], right = left) {
  const found = similarity(pointsIn(left), pointsIn(right), { distance: 'squared-euclidean' });
  return { ...found, data: found.data.map((value) => -value) };
}
