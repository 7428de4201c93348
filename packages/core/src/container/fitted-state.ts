import type { EncoderChanges } from '../context.js';
import { InputError } from '../errors.js';
import { fingerprintOf } from '../system/hash.js';

/** Something that a scorer took from its context. */
export type Input =
  | { readonly kind: 'encoder'; readonly name: string; readonly changes: EncoderChanges }
  | { readonly kind: 'split'; readonly name: 'train' | 'val' }
  | { readonly kind: 'episodes'; readonly name: 'val' }
  | { readonly kind: 'graph' | 'scorer' | 'support'; readonly name: string };

/** The inputs that one scorer has used so far. */
export class Trace {
  readonly #inputs = new Map<string, Input>();
  readonly #forScoring = new Set<string>();
  #fits = 0;

  constructor(readonly fingerprintOfInput: (input: Input) => Promise<string>) {}

  add(input: Input): void {
    const key = fingerprintOf(input);
    this.#inputs.set(key, input);
    if (this.#fits === 0) this.#forScoring.add(key);
  }

  /** What is added during `work` determines the fit, and is not needed for scoring. */
  async whileFitting<T>(work: () => Promise<T>): Promise<T> {
    this.#fits++;
    return work().finally(() => this.#fits--);
  }

  get scoringInputs(): Input[] {
    return [...this.#forScoring].sort().map((key) => this.#inputs.get(key) as Input);
  }

  /** In the order of their first use. */
  get inputs(): Input[] {
    return [...this.#inputs.values()];
  }

  async fingerprint(identity: unknown): Promise<string> {
    const inputs = [...this.#inputs.keys()].sort().map((key) => this.#inputs.get(key) as Input);
    const prints: string[] = [];
    for (const input of inputs) prints.push(await this.fingerprintOfInput(input));
    return fingerprintOf([identity, inputs, prints]);
  }
}

export interface FitRequest {
  /** The scorer's name and the key that it chose. A bundle stores the bytes under this. */
  readonly label: string;
  /** What is known to determine the bytes before fitting: type, options, key and fit seed. */
  readonly identity: unknown;
  readonly trace: Trace;
  /** The bytes may change while their identity and inputs do not, so no cache may keep them. */
  readonly volatile?: boolean;
  fit(): Promise<Uint8Array>;
}

/** Bytes by key. A store may forget, and answers a damaged entry as a missing one. */
export interface ByteStore {
  get(key: string): Uint8Array | undefined;
  set(key: string, bytes: Uint8Array): void;
}

/** Where fitted bytes come from. */
export type FittedState = (request: FitRequest) => Promise<Uint8Array>;

/**
 * Fitted state in a cache. What a fit reads is known only once it has run, and may depend on what it read before. So
 * the entries form a chain: each names the next input, whose present fingerprint leads on, and the last has the
 * bytes. Following a chain thus opens nothing that fitting anew would not.
 */
export function cachedState(store: ByteStore): FittedState {
  return async ({ identity, trace, volatile, fit }) => {
    if (volatile) return fit();
    const after = async (key: string, input: Input) =>
      fingerprintOf([key, input, await trace.fingerprintOfInput(input)]);
    const linkAt = (key: string) => fingerprintOf(['next input', key]);

    const inputs: Input[] = [];
    for (let key: string | undefined = fingerprintOf(identity); key; ) {
      const [stored, link] = [store.get(key), store.get(linkAt(key))];
      if (stored) {
        for (const input of inputs) trace.add(input);
        return stored;
      }
      if (!link) break;
      inputs.push(JSON.parse(Buffer.from(link).toString()));
      // An input that does not open is a miss, and the fit will report it.
      key = await after(key, inputs[inputs.length - 1]).catch(() => undefined);
    }

    const bytes = await fit();
    if (!(bytes instanceof Uint8Array))
      throw new InputError('the function given to "fitted" must return a Uint8Array.');
    let key = fingerprintOf(identity);
    for (const input of trace.inputs) {
      store.set(linkAt(key), Buffer.from(JSON.stringify(input)));
      key = await after(key, input);
    }
    store.set(key, bytes);
    return bytes;
  };
}

/** Passes on another source's bytes and keeps them by label, for a bundle. */
export function recordedState(source: FittedState, record: Map<string, Uint8Array>): FittedState {
  return async (request) => {
    const bytes = await source(request);
    record.set(request.label, bytes);
    return bytes;
  };
}

/** Fitted state as a bundle recorded it. Nothing is ever fitted. */
export function frozenState(record: ReadonlyMap<string, Uint8Array>): FittedState {
  return async ({ label }) => {
    const bytes = record.get(label);
    if (bytes) return bytes;
    throw new InputError(
      `the bundle has no fitted state "${label}". Was it made with another version of the plug-in?`,
    );
  };
}
