import { afterEach, expect, it, vi } from 'vitest';
import { warnOfIdleGpu } from './backend.js';

const machine = vi.hoisted(() => ({ hasDriver: true }));
vi.mock('node:fs', async (original) => ({ ...(await original()), existsSync: () => machine.hasDriver }));
afterEach(() => vi.unstubAllEnvs());

it.each([
  [true, { isGPUPackage: true }, ['needs CUDA 11.2 and cuDNN 8.1']],
  [true, { isGPUPackage: false }, ['Install @tensorflow/tfjs-node-gpu']],
  [true, { isUsingGpuDevice: true }, []],
  [false, { isGPUPackage: true }, []],
])('warns only where a GPU goes unused (%#)', (hasDriver, backend, expected) => {
  machine.hasDriver = hasDriver;
  vi.stubEnv('CUDA_VISIBLE_DEVICES', '0');
  const warnings = [];
  warnOfIdleGpu({ backend: () => backend }, (message) => warnings.push(message));
  expect(warnings).toEqual(expected.map((text) => expect.stringContaining(text)));
});
