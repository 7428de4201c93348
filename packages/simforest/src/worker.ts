import { answerCalls } from '@fewfold/core/toolkit';
import { bindKernels, type KernelName } from './arena.js';

// Binding takes microseconds, so a worker keeps no state between jobs.
function run(job: { memory: WebAssembly.Memory; name: KernelName; args: number[] }): number {
  return bindKernels(job.memory)[job.name](...job.args);
}

export type WorkerMethods = { run: typeof run };

answerCalls({ run });
