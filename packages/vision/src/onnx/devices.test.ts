import { once } from 'node:events';
import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { expect, it, onTestFinished, vi } from 'vitest';
import { scratch } from '../../../../test/support/scratch.js';
import { deviceLock, onDevice } from './device-lock.js';
import { whatIsMissing } from './missing-libraries.js';

it('lets one call at a time onto webgpu, across threads and within one', async () => {
  const counts = new Int32Array(new SharedArrayBuffer(8)); // inside now, and overlaps
  const script = `
    const { workerData: { counts, url }, parentPort } = require('node:worker_threads');
    parentPort.on('message', () => {});
    import(url).then(async ({ onDevice }) => {
      await Promise.all(Array.from({ length: 20 }, () => onDevice('webgpu', async () => {
        if (Atomics.add(counts, 0, 1) > 0) Atomics.add(counts, 1, 1);
        await new Promise((resolve) => setTimeout(resolve, 2));
        Atomics.sub(counts, 0, 1);
      })));
      parentPort.close();
    });`;
  deviceLock();
  const workerData = { counts, url: new URL('../../dist/onnx/device-lock.js', import.meta.url).href };
  await expect(onDevice('webgpu', () => Promise.reject(new Error('it failed')))).rejects.toThrow('it failed');
  await Promise.all([1, 2, 3].map(() => once(new Worker(script, { eval: true, workerData }), 'exit')));
  expect([...counts]).toEqual([0, 0]);
});

it.skipIf(process.platform !== 'linux')('names the library that keeps CUDA from starting', () => {
  const folder = scratch();
  expect(whatIsMissing('cuda', folder)).toContain('libonnxruntime_providers_cuda.so is missing');
  writeFileSync(join(folder, 'libonnxruntime_providers_cuda.so'), '');
  writeFileSync(
    join(folder, 'ldd'),
    '#!/bin/sh\necho "libcudnn.so.9 => not found"; echo "libm.so.6 => /lib/libm.so.6"',
  );
  chmodSync(join(folder, 'ldd'), 0o755);
  vi.stubEnv('PATH', folder);
  onTestFinished(() => vi.unstubAllEnvs());
  expect(whatIsMissing('cuda', folder)).toMatch(/LD_LIBRARY_PATH: libcudnn.so.9$/);
});
