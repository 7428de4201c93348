import { memo } from '../../system/memo.js';
import { answerCalls } from '../../system/workers.js';
import { type Job, Table } from './table.js';

const tables = new Map<number, Table>();

const methods = {
  score: ({ id, stride, job }: { id: number; stride: number; job: Job }) =>
    memo(tables, id, () => new Table(stride)).score(job),
  release: (id: number) => tables.delete(id),
};

export type WorkerMethods = typeof methods;

answerCalls(methods);
