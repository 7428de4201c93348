// The server under test, in a process of its own so that the clients' time and memory are not counted as its.
import { setImmediate } from 'node:timers/promises';
import { serve } from '@fewfold/app';

export interface Usage {
  readonly cpuSeconds: number;
  /** Of the whole process, workers included. */
  readonly resident: number;
  /** The main thread's heap and buffers. */
  readonly held: number;
}

const [bundle, threads] = process.argv.slice(2);
const server = await serve({ bundle, port: 0, threads: Number(threads) });
process.on('disconnect', server.close);
process.on('message', async (collect: boolean) => {
  // Buffers are freed a moment after the collection that finds them dead.
  for (let pass = 0; collect && pass < 2; pass++) await setImmediate(globalThis.gc?.());
  const [{ user, system }, { rss, heapUsed, external }] = [process.cpuUsage(), process.memoryUsage()];
  process.send?.({
    cpuSeconds: (user + system) / 1e6,
    resident: rss,
    held: heapUsed + external,
  } satisfies Usage);
});
process.send?.(server.url);
