// ONNX Runtime's WebGPU and DirectML providers allow one call at a time, and each worker has sessions of its own.
import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads';

const EXCLUSIVE_DEVICES = ['webgpu', 'dml'];
const KEY = 'fewfold device lock';
const [FREE, TAKEN] = [0, 1];

/** Node 20 has it, and ES2023's types do not. */
const { waitAsync } = Atomics as unknown as {
  waitAsync(cells: Int32Array, index: number, value: number): { value: unknown };
};

/** Call it before a worker starts, which then inherits the lock. */
export function deviceLock(): Int32Array {
  if (!getEnvironmentData(KEY)) setEnvironmentData(KEY, new Int32Array(new SharedArrayBuffer(4)));
  return getEnvironmentData(KEY) as Int32Array;
}

/** Runs `work` once no other thread is using the device, where the device needs that. Decoding goes on beside it. */
export async function onDevice<T>(device: string, work: () => Promise<T>): Promise<T> {
  if (!EXCLUSIVE_DEVICES.includes(device)) return work();
  const lock = deviceLock();
  while (Atomics.compareExchange(lock, 0, FREE, TAKEN) !== FREE) await waitAsync(lock, 0, TAKEN).value;
  try {
    return await work();
  } finally {
    Atomics.store(lock, 0, FREE);
    Atomics.notify(lock, 0);
  }
}
