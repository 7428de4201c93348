import { inLanes, threadOf } from '@fewfold/core/toolkit';
import pLimit from 'p-limit';
import { type Arena, type Argument, addressOf, type KernelName } from './arena.js';
import type { WorkerMethods } from './worker.js';

const WORKER = new URL('../dist/worker.js', import.meta.url);

/** The items from `start` up to `end`. */
interface Job {
  readonly start: number;
  readonly end: number;
  /** Calls a kernel on the job's thread. */
  call(name: KernelName, ...args: Argument[]): number | Promise<number>;
}

/** Does `work` on `count` items, and lends each job a room: arrays that no other job is using. */
type Lanes<Room> = <T>(count: number, work: (job: Job, room: Room) => Promise<T>) => Promise<T[]>;

/** Cuts items into jobs of `size`, and shares them over threads. Overlapping calls take turns. */
export function createLanes<Room>(
  arena: Arena,
  threads: number,
  size: number,
  createRoom: () => Room,
): Lanes<Room> {
  const rooms: Room[] = [];
  const inTurn = pLimit(1);
  return (count, work) => {
    const starts = Array.from({ length: Math.ceil(count / size) }, (_, job) => job * size);
    const workers = Math.min(threads, starts.length);
    const doJob = (start: number, lane: number) => {
      const call: Job['call'] = (name, ...args) => {
        if (workers === 1) return arena.call(name, ...args);
        const thread = threadOf<WorkerMethods>(WORKER, lane % workers);
        return thread.call('run', { memory: arena.memory, name, args: args.map(addressOf) });
      };
      rooms[lane] ??= createRoom();
      return work({ start, end: Math.min(count, start + size), call }, rooms[lane]);
    };
    // A worker has two lanes, so that its next job is waiting when it ends one.
    const lanes = workers === 1 ? 1 : 2 * workers;
    return inTurn(() => inLanes(starts, lanes, doJob));
  };
}
