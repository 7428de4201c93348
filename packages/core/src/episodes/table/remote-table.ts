import { stack } from '../../numeric/matrix.js';
import { once } from '../../system/memo.js';
import { type Thread, threadOf } from '../../system/workers.js';
import type { Job } from './table.js';
import type { WorkerMethods } from './worker.js';

const SCRIPT = new URL('../../../dist/episodes/table/worker.js', import.meta.url);

let tables = 0;

/** The worker outlives its tables, so one that nobody holds any more gives its memory back. */
const forgotten = new FinalizationRegistry(
  ({ thread, id }: { thread: Thread<WorkerMethods>; id: number }) => {
    thread.call('release', id).catch(() => {});
  },
);

/** A `Table` on a worker thread, which takes its jobs in the order that they are sent. */
export class RemoteTable {
  readonly #id = tables++;
  readonly #thread = once(() => {
    const thread = threadOf<WorkerMethods>(SCRIPT, 0);
    forgotten.register(this, { thread, id: this.#id });
    return thread;
  });

  constructor(readonly stride: number) {}

  score(job: Job): Promise<Float32Array> {
    const { stride } = this;
    // A view would take all of its buffer along.
    const rows = job.rows.length > 0 ? [stack(job.rows, stride / 4).data] : [];
    return this.#thread().call('score', { id: this.#id, stride, job: { ...job, rows } });
  }
}
