import { stack } from '../../numeric/matrix.js';
import { type Thread, threadOf } from '../../system/workers.js';
import type { Job } from './table.js';
import type { WorkerMethods } from './worker.js';

const SCRIPT = new URL('../../../dist/episodes/table/worker.js', import.meta.url);

let tables = 0;

/** The worker outlives its tables, so one that nobody holds any more gives its memory back. */
const forgotten = new FinalizationRegistry((release: () => void) => release());

/** A `Table` on a worker thread, which takes its jobs in the order that they are sent. */
export class RemoteTable {
  readonly #thread: Thread<WorkerMethods> = threadOf(SCRIPT, 0);
  readonly #id = tables++;

  constructor(readonly stride: number) {
    const [thread, id] = [this.#thread, this.#id];
    forgotten.register(this, () => thread.call('release', id).catch(() => {}));
  }

  score(job: Job): Promise<Float32Array> {
    const { stride } = this;
    // A view would take all of its buffer along.
    const rows = job.rows.length > 0 ? [stack(job.rows, stride / 4).data] : [];
    return this.#thread.call('score', { id: this.#id, stride, job: { ...job, rows } });
  }
}
