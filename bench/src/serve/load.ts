import { fork } from 'node:child_process';
import { once } from 'node:events';
import { inLanes } from '@fewfold/core';
import { Pool } from 'undici';
import type { Usage } from './server.js';

export interface Upload {
  readonly body: Uint8Array;
  /** What it must be answered with: predict's label, or nothing for a refusal. */
  readonly label?: string | null;
}

export interface Target {
  /** Each client sends its next request when it has its answer. Resolves to each request's seconds. */
  send(uploads: readonly Upload[], clients: number): Promise<number[]>;
  usage(collect?: boolean): Promise<Usage>;
}

export async function withServer<T>(
  bundle: string,
  threads: number,
  work: (target: Target) => Promise<T>,
): Promise<T> {
  const child = fork(new URL('./server.js', import.meta.url), [bundle, `${threads}`], {
    execArgv: ['--expose-gc'],
  });
  const exited = once(child, 'exit');
  const heard = async () => {
    const [message] = await Promise.race([once(child, 'message'), exited]);
    if (!child.connected) throw new Error('the server has stopped.');
    return message;
  };
  const pool = new Pool(await heard());
  const timed = async ({ body, label }: Upload): Promise<number> => {
    const started = performance.now();
    const response = await pool.request({ method: 'POST', path: '/classify', body });
    const answer = (await response.body.json()) as { label?: string };
    if (answer.label !== label || response.statusCode !== (label === undefined ? 400 : 200))
      throw new Error(`expected ${label ?? 'a refusal'}, and got ${JSON.stringify(answer)}`);
    return (performance.now() - started) / 1000;
  };
  try {
    return await work({
      send: (uploads, clients) => inLanes(uploads, clients, timed),
      usage(collect = false) {
        child.send(collect);
        return heard();
      },
    });
  } finally {
    await pool.close();
    if (child.connected) child.disconnect();
    await exited;
  }
}
