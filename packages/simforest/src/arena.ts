import { InputError, loadWasm } from '@fewfold/core/toolkit';

const PAGE = 65536;
const CACHE_LINE = 64;
/** Kernels hold addresses in signed 32-bit words. */
const MOST_BYTES = 2 ** 31;

interface ArrayType<T> {
  readonly BYTES_PER_ELEMENT: number;
  new (buffer: ArrayBuffer, byteOffset: number, length: number): T;
}

/** The functions of assembly/index.ts. */
export type KernelName = 'dense' | 'growTree' | 'keepExtremes' | 'quantiseTile' | 'runCircuit' | 'sumWeights';
type Kernels = Record<KernelName, (...args: number[]) => number>;

/** A number, or an array of the arena, which the kernel gets as its address. */
export type Argument = number | ArrayBufferView;

// Shared memory is freed only when every thread that has seen it collects its garbage, which a worker that makes
// none may never do. So the memory of an arena that is gone serves the next one.
const spare: WebAssembly.Memory[] = [];
const recycler = new FinalizationRegistry<WebAssembly.Memory>((memory) => spare.push(memory));
const owners = new WeakMap<object, Arena>();

/** Memory that this thread, the workers and the kernels all see. It lasts as long as any array made by it. */
export class Arena {
  readonly memory =
    spare.pop() ?? new WebAssembly.Memory({ initial: 1, maximum: MOST_BYTES / PAGE, shared: true });
  readonly #kernels = bindKernels(this.memory);
  #used = PAGE;

  constructor() {
    recycler.register(this, this.memory);
  }

  /** A new array of zeros. A kernel may read up to a cache line past its end. */
  array<T extends object>(Type: ArrayType<T>, length: number): T {
    const start = this.#used;
    const end = start + roundUp(length * Type.BYTES_PER_ELEMENT, CACHE_LINE) + CACHE_LINE;
    if (end > MOST_BYTES) {
      throw new InputError('the classifier would need over 2 GiB. Use fewer pairs, trees or threads.');
    }
    this.#used = end;
    const missing = end - this.memory.buffer.byteLength;
    new Uint8Array(this.memory.buffer).fill(0, start, end);
    if (missing > 0) this.memory.grow(Math.ceil(missing / PAGE));
    const array = new Type(this.memory.buffer, start, length);
    owners.set(array, this);
    return array;
  }

  copy<T extends Float32Array | Int32Array | Uint8Array>(source: T): T {
    const array = this.array(source.constructor as ArrayType<T>, source.length);
    array.set(source);
    return array;
  }

  /** An object of a class of assembly/records.ts. */
  record(...fields: Argument[]): Int32Array {
    return this.copy(Int32Array.from(fields, addressOf));
  }

  /** Calls a kernel on this thread. */
  call(name: KernelName, ...args: Argument[]): number {
    return this.#kernels[name](...args.map(addressOf));
  }
}

export function bindKernels(memory: WebAssembly.Memory): Kernels {
  return loadWasm(new URL('../dist/kernels.wasm', import.meta.url), memory);
}

export function addressOf(argument: Argument): number {
  return typeof argument === 'number' ? argument : argument.byteOffset;
}

export function roundUp(count: number, multiple: number): number {
  return Math.ceil(count / multiple) * multiple;
}
