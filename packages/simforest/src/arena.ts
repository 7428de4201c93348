import { InputError, threadOf } from '@fewfold/core/toolkit';
import { bindKernels, type KernelName } from './kernels.js';
import type { WorkerMethods } from './worker.js';

const PAGE = 65536;
const CACHE_LINE = 64;
/** Kernels hold addresses in signed 32-bit words. */
const MOST_BYTES = 2 ** 31;
const WORKER = new URL('../dist/worker.js', import.meta.url);

interface ArrayType<T> {
  readonly BYTES_PER_ELEMENT: number;
  new (buffer: ArrayBuffer, byteOffset: number, length: number): T;
}

/** A number, or an array of the arena, which the kernel gets as its address. */
export type Argument = number | ArrayBufferView;

// Shared memory is freed only when every thread that has seen it collects its garbage, which a worker that makes
// none may never do. So the memory of an arena that is gone serves the next one.
const spare: WebAssembly.Memory[] = [];
const recycler = new FinalizationRegistry<WebAssembly.Memory>((memory) => spare.push(memory));
const owners = new WeakMap<object, Arena>();

/** Memory that this thread, the workers and the kernels all see. It lasts as long as any array made by it. */
export class Arena {
  readonly #memory =
    spare.pop() ?? new WebAssembly.Memory({ initial: 1, maximum: MOST_BYTES / PAGE, shared: true });
  readonly #kernels = bindKernels(this.#memory);
  #used = PAGE;

  constructor() {
    recycler.register(this, this.#memory);
  }

  /** A new array of zeros. A kernel may read up to a cache line past its end. */
  array<T extends object>(Type: ArrayType<T>, length: number): T {
    const start = this.#used;
    const end = start + (Math.ceil((length * Type.BYTES_PER_ELEMENT) / CACHE_LINE) + 1) * CACHE_LINE;
    if (end > MOST_BYTES) {
      throw new InputError('the classifier would need over 2 GiB. Use fewer pairs, trees or threads.');
    }
    this.#used = end;
    const missing = end - this.#memory.buffer.byteLength;
    new Uint8Array(this.#memory.buffer).fill(0, start, end);
    if (missing > 0) this.#memory.grow(Math.ceil(missing / PAGE));
    const array = new Type(this.#memory.buffer, start, length);
    owners.set(array, this);
    return array;
  }

  copy<T extends Float32Array | Int32Array | Uint8Array>(source: T): T {
    const array = this.array(source.constructor as ArrayType<T>, source.length);
    array.set(source);
    return array;
  }

  /** Calls a kernel on this thread. */
  call(name: KernelName, ...args: Argument[]): number {
    return this.#kernels[name](...args.map(addressOf));
  }

  /** Calls a kernel once for each list of arguments: on the lane's worker, or here if there is only one thread. */
  async run(
    lane: number,
    threads: number,
    name: KernelName,
    calls: readonly Argument[][],
  ): Promise<number[]> {
    if (threads === 1) return calls.map((args) => this.call(name, ...args));
    return threadOf<WorkerMethods>(WORKER, lane % threads).call('run', {
      memory: this.#memory,
      name,
      calls: calls.map((args) => args.map(addressOf)),
    });
  }
}

/** Two lanes for each worker, so that its next job is waiting when it ends one. */
export function lanesFor(threads: number): number {
  return threads === 1 ? 1 : 2 * threads;
}

function addressOf(argument: Argument): number {
  return typeof argument === 'number' ? argument : argument.byteOffset;
}

export function roundUp(count: number, multiple: number): number {
  return Math.ceil(count / multiple) * multiple;
}

/** Cuts [0, count) into [start, end) spans of at most `size`. */
export function spans(count: number, size: number): [start: number, end: number][] {
  return Array.from({ length: Math.ceil(count / size) }, (_, i) => [
    i * size,
    Math.min(count, (i + 1) * size),
  ]);
}

/** Makes overlapping calls take turns, because they would share one set of arrays. */
export function oneAtATime<In, Out>(work: (input: In) => Promise<Out>): (input: In) => Promise<Out> {
  let previous: Promise<unknown> = Promise.resolve();
  return (input) => {
    const result = previous.then(() => work(input));
    previous = result.catch(() => undefined);
    return result;
  };
}
