import { HTTPException } from 'hono/http-exception';
import type { Limits } from './contracts.js';

const KINDS = [
  ['images', 'queuedImages'],
  ['bytes', 'queuedBytes'],
  ['pixels', 'queuedPixels'],
] as const;

type Load = Record<(typeof KINDS)[number][0], number>;

/** One request's share of the queue. Both throw a 503 where that much more would not fit. */
export interface Place {
  check(more: Partial<Load>): void;
  take(more: Partial<Load>): void;
}

/** Counts what unanswered requests hold, so that a busy server refuses at once and does not grow. */
export class Queue {
  readonly load: Load = { images: 0, bytes: 0, pixels: 0 };

  constructor(private readonly limits: Required<Limits>) {}

  /** Whatever `work` takes is given back when it ends. */
  async withPlace<T>(work: (place: Place) => Promise<T>): Promise<T> {
    const held: Load = { images: 0, bytes: 0, pixels: 0 };
    const check: Place['check'] = (more) => {
      if (KINDS.some(([kind, limit]) => this.load[kind] + (more[kind] ?? 0) > this.limits[limit]))
        throw new HTTPException(503, { message: 'the queue is full. Try again in a moment.' });
    };
    const take: Place['take'] = (more) => {
      check(more);
      for (const [kind] of KINDS) {
        held[kind] += more[kind] ?? 0;
        this.load[kind] += more[kind] ?? 0;
      }
    };
    try {
      return await work({ check, take });
    } finally {
      for (const [kind] of KINDS) this.load[kind] -= held[kind];
    }
  }
}
