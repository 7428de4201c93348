import { HTTPException } from 'hono/http-exception';
import type { Limits } from './contracts.js';

/** One request's share of the queue. Both throw a 503 where that much more would not fit. */
export interface Place {
  check(images: number, bytes: number): void;
  take(images: number, bytes: number): void;
}

/** Counts what unanswered requests hold, so that a busy server refuses at once and does not grow. */
export class Queue {
  images = 0;
  bytes = 0;

  constructor(private readonly limits: Limits) {}

  /** Whatever `work` takes is given back when it ends. */
  async withPlace<T>(work: (place: Place) => Promise<T>): Promise<T> {
    const held = { images: 0, bytes: 0 };
    const check = (images: number, bytes: number): void => {
      if (this.images + images > this.limits.queuedImages || this.bytes + bytes > this.limits.queuedBytes)
        throw new HTTPException(503, { message: 'the queue is full. Try again in a moment.' });
    };
    const take = (images: number, bytes: number): void => {
      check(images, bytes);
      for (const count of [held, this]) {
        count.images += images;
        count.bytes += bytes;
      }
    };
    try {
      return await work({ check, take });
    } finally {
      this.images -= held.images;
      this.bytes -= held.bytes;
    }
  }
}
