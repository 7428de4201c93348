import { readFileSync } from 'node:fs';
import { memo } from './memo.js';

const modules = new Map<string, WebAssembly.Module>();

/**
 * The exports of a new instance of a WebAssembly file, which each thread compiles once. `memory` is a
 * `WebAssembly.Memory`, for a file that imports `env.memory`.
 */
export function loadWasm<Exports>(file: URL, memory?: object): Exports {
  const module = memo(modules, file.href, () => new WebAssembly.Module(readFileSync(file)));
  return new WebAssembly.Instance(module, { env: { memory: memory as WebAssembly.Memory } })
    .exports as Exports;
}
