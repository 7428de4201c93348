import { loadWasm } from '@fewfold/core/toolkit';

/** The functions of assembly/index.ts. Their arguments are numbers and addresses. */
export type KernelName = 'dense' | 'keepExtremes' | 'findStumps' | 'growTree' | 'quantiseRows' | 'runCircuit';
type Kernels = Record<KernelName, (...args: number[]) => number>;

export function bindKernels(memory: WebAssembly.Memory): Kernels {
  return loadWasm(new URL('../dist/kernels.wasm', import.meta.url), memory);
}
