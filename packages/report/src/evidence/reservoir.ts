import type { Random } from '@fewfold/core';

/** A uniform sample of a stream, in constant memory (Vitter's algorithm R). */
export class Reservoir<Item> {
  readonly items: Item[] = [];
  seen = 0;

  constructor(
    private readonly size: number,
    private readonly random: Random,
  ) {}

  /** `make` is called only for an item that is kept. */
  offer(make: () => Item): void {
    const slot = ++this.seen <= this.size ? this.items.length : this.random.int(this.seen);
    if (slot < this.size) this.items[slot] = make();
  }
}
