import { once } from 'node:events';
import { parentPort, Worker } from 'node:worker_threads';
import { InputError, messageOf } from '../errors.js';
import { memo } from './memo.js';

type Methods = Record<string, (argument: never) => unknown>;
type Request = { id: string; method: string; argument: unknown };
type Reply = { id: string; result?: unknown; error?: { isInput: boolean; message: string; stack?: string } };

/** The worker's side: answers the calls of a `Thread`. */
export function answerCalls(methods: Methods): void {
  const reply = (message: Reply) => parentPort?.postMessage(message);
  parentPort?.on('message', async ({ id, method, argument }: Request) => {
    try {
      reply({ id, result: await methods[method](argument as never) });
    } catch (error) {
      const isInput = error instanceof InputError;
      reply({ id, error: { isInput, message: messageOf(error), stack: (error as Error)?.stack } });
    }
  });
}

/**
 * A worker thread that keeps state between calls, such as a loaded model. An idle one does not hold the
 * process open. General pools do not fit: they hide which worker gets a call, and they terminate busy workers,
 * which aborts the process when ONNX Runtime is running.
 */
export class Thread<M extends Methods> {
  readonly #worker: Worker;
  #calls = 0;
  #waiting = 0;
  #failure?: Error;

  constructor(script: URL) {
    // Flags such as --input-type describe the main script, and would stop a worker from starting.
    const worker = new Worker(script, { execArgv: [] }).setMaxListeners(0);
    // Each call waits for an event of its own, or else for an error.
    worker.on('message', (reply: Reply) => worker.emit(reply.id, reply));
    worker.on('exit', () => worker.emit('error', new Error('a worker thread has stopped')));
    worker.on('error', (error: Error) => (this.#failure ??= error));
    worker.unref();
    this.#worker = worker;
  }

  get hasStopped(): boolean {
    return this.#failure !== undefined;
  }

  async call<K extends keyof M & string>(
    method: K,
    argument: Parameters<M[K]>[0],
  ): Promise<Awaited<ReturnType<M[K]>>> {
    if (this.#failure) throw this.#failure;
    const id = `reply ${this.#calls++}`;
    this.#worker.postMessage({ id, method, argument } satisfies Request);
    if (this.#waiting++ === 0) this.#worker.ref();
    const [{ result, error }]: Reply[] = await once(this.#worker, id);
    if (--this.#waiting === 0) this.#worker.unref();
    if (!error) return result as Awaited<ReturnType<M[K]>>;
    const Type = error.isInput ? InputError : Error;
    throw Object.assign(new Type(error.message), { stack: error.stack });
  }
}

const pools = new Map<string, Thread<Methods>[]>();

/** The process's `index`-th thread for a script. It starts on first use, and again after it has died. */
export function threadOf<M extends Methods>(script: URL, index: number): Thread<M> {
  const pool = memo(pools, script.href, () => []);
  if (!pool[index] || pool[index].hasStopped) pool[index] = new Thread(script);
  return pool[index] as Thread<M>;
}

/**
 * Runs `work` on every item, `lanes` at a time, and keeps the order. A lane has one item at a time, so it can
 * stand for a thread. After a failure no new item starts, and those under way finish before it is thrown.
 */
export async function inLanes<Item, Result>(
  items: readonly Item[],
  lanes: number,
  work: (item: Item, lane: number) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = new Array(items.length);
  let next = 0;
  const failures = new Map<number, unknown>();
  const runLane = async (_: unknown, lane: number): Promise<void> => {
    while (next < items.length && failures.size === 0) {
      const index = next++;
      try {
        results[index] = await work(items[index], lane);
      } catch (error) {
        failures.set(index, error);
      }
    }
  };
  await Promise.all(Array.from({ length: Math.min(lanes, items.length) }, runLane));
  if (failures.size > 0) throw failures.get(Math.min(...failures.keys()));
  return results;
}

/** Cuts a list into runs of at most `size`. */
export function chunks<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) =>
    items.slice(i * size, (i + 1) * size),
  );
}
