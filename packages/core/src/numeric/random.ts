import { createHash } from 'node:crypto';

/** A seeded stream of random numbers. It is the same on every machine. */
export interface Random {
  /** Uniform in [0, 1). */
  next(): number;
  /** A uniform integer in [0, bound). */
  int(bound: number): number;
  /** Standard normal. */
  normal(): number;
  /** Shuffles in place, and returns its argument. */
  shuffle<T extends { length: number; [index: number]: unknown }>(items: T): T;
  /** `count` different integers in [0, bound), in random order. */
  sample(bound: number, count: number): number[];
}

/** Each (seed, purpose) has a stream of its own, so that drawing more for one purpose changes no other. */
export function createRandom(seed: number, purpose: string): Random {
  return new Xoshiro128(createHash('sha256').update(`${seed}/${purpose}`).digest());
}

/** xoshiro128** (Blackman and Vigna, 2018). Stored episodes and published figures depend on its exact output. */
class Xoshiro128 implements Random {
  readonly #state: Int32Array;

  constructor(key: Buffer) {
    this.#state = Int32Array.from([0, 4, 8, 12], (offset) => key.readInt32LE(offset));
  }

  #bits(): number {
    const s = this.#state;
    const a = s[0];
    const b = s[1];
    const c = s[2] ^ a;
    const d = s[3] ^ b;
    s[0] = a ^ d;
    s[1] = b ^ c;
    s[2] = c ^ (b << 9);
    s[3] = rotate(d, 11);
    return Math.imul(rotate(Math.imul(b, 5), 7), 9);
  }

  next(): number {
    return (this.#bits() >>> 0) / 2 ** 32;
  }

  int(bound: number): number {
    if ((bound & 0x7fff) !== bound) return Math.floor(this.next() * bound);
    // The same number, without leaving the integers.
    const bits = this.#bits();
    return (Math.imul(bits >>> 16, bound) + (Math.imul(bits & 0xffff, bound) >>> 16)) >>> 16;
  }

  normal(): number {
    return Math.sqrt(-2 * Math.log(1 - this.next())) * Math.cos(2 * Math.PI * this.next());
  }

  shuffle<T extends { length: number; [index: number]: unknown }>(items: T): T {
    for (let i = items.length - 1; i > 0; i--) {
      const j = this.int(i + 1);
      const held = items[i];
      items[i] = items[j];
      items[j] = held;
    }
    return items;
  }

  sample(bound: number, count: number): number[] {
    if (count > bound) throw new RangeError(`cannot draw ${count} different numbers below ${bound}`);
    // Rejection is quickest for a few out of many, which is what an episode asks for.
    if (count > 32 || count * 2 > bound) {
      return this.shuffle(Array.from({ length: bound }, (_, i) => i)).slice(0, count);
    }
    const drawn = new Array<number>(count);
    for (let found = 0; found < count; ) {
      const candidate = this.int(bound);
      let earlier = 0;
      while (earlier < found && drawn[earlier] !== candidate) earlier++;
      if (earlier === found) drawn[found++] = candidate;
    }
    return drawn;
  }
}

function rotate(bits: number, by: number): number {
  return (bits << by) | (bits >>> (32 - by));
}
