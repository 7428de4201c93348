import { answerCalls } from '@fewfold/core/toolkit';
import { bindKernels, type KernelName } from './kernels.js';

interface Job {
  readonly memory: WebAssembly.Memory;
  readonly name: KernelName;
  readonly calls: readonly number[][];
}

// Binding takes microseconds, so a worker keeps no state between jobs.
const methods = {
  run({ memory, name, calls }: Job): number[] {
    const kernel = bindKernels(memory)[name];
    return calls.map((args) => kernel(...args));
  },
};

export type WorkerMethods = typeof methods;

answerCalls(methods);
