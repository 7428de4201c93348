import type { EncoderChanges } from '../context.js';
import { InputError } from '../errors.js';
import { fingerprintOf } from '../system/hash.js';
import type { ByteStore } from './resources.js';

/** Something that a scorer took from its context. */
export type Input =
  | { readonly kind: 'encoder'; readonly name: string; readonly changes: EncoderChanges }
  | { readonly kind: 'split'; readonly name: 'train' | 'val' }
  | { readonly kind: 'episodes'; readonly name: 'val' }
  | { readonly kind: 'graph' | 'scorer'; readonly name: string };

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

  get inputs(): Input[] {
    return [...this.#inputs.keys()].sort().map((key) => this.#inputs.get(key) as Input);
  }

  async fingerprint(identity: unknown, inputs: readonly Input[] = this.inputs): Promise<string> {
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

/** Where fitted bytes come from. */
export type FittedState = (request: FitRequest) => Promise<Uint8Array>;

/**
 * Fitted state in a cache. What a fit reads is known only after it has run, so there are two entries: the
 * identity leads to the list of inputs that the last fit used, and their present fingerprints lead to the bytes.
 */
export function cachedState(store: ByteStore): FittedState {
  return async ({ identity, trace, volatile, fit }) => {
    if (volatile) return fit();
    const listKey = fingerprintOf(['inputs', identity]);
    const list = store.get(listKey);
    if (list) {
      const inputs: Input[] = JSON.parse(Buffer.from(list).toString());
      // An input that no longer opens is a miss. If it is still needed, the fit will report it.
      const key = await trace.fingerprint(identity, inputs).catch(() => undefined);
      const stored = key && store.get(key);
      if (stored) {
        for (const input of inputs) trace.add(input);
        return stored;
      }
    }
    const bytes = await fit();
    if (!(bytes instanceof Uint8Array))
      throw new InputError('the function given to "fitted" must return a Uint8Array.');
    const { inputs } = trace;
    store.set(await trace.fingerprint(identity, inputs), bytes);
    store.set(listKey, Buffer.from(JSON.stringify(inputs)));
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
