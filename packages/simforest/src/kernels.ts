import { readFileSync } from 'node:fs';

/** The functions of assembly/index.ts. Their arguments are numbers and addresses. */
export type KernelName = 'dense' | 'keepExtremes' | 'findStumps' | 'growTree' | 'quantiseRows' | 'runCircuit';
export type Kernels = Record<KernelName, (...args: number[]) => number>;

let compiled: WebAssembly.Module | undefined;

export function kernelModule(): WebAssembly.Module {
  compiled ??= new WebAssembly.Module(readFileSync(new URL('../dist/kernels.wasm', import.meta.url)));
  return compiled;
}

export function bindKernels(module: WebAssembly.Module, memory: WebAssembly.Memory): Kernels {
  return new WebAssembly.Instance(module, { env: { memory } }).exports as Kernels;
}
