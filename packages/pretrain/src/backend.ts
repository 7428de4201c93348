/** Finds TensorFlow.js's native backend. It is an optional peer, and this is the only place that loads it. */
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import util from 'node:util';
import { attempt, InputError, messageOf } from '@fewfold/core';
import type * as tfjs from '@tensorflow/tfjs-core';

export type TensorFlow = typeof tfjs;

/** The members of tfjs-node's backend that its declarations leave out. */
export interface NativeBackend {
  readonly isUsingGpuDevice: boolean;
  readonly isGPUPackage: boolean;
  readonly binding: Readonly<Record<'TF_FLOAT' | 'TF_ATTR_TYPE' | 'TF_ATTR_FLOAT' | 'TF_ATTR_BOOL', number>>;
  executeMultipleOutputs(
    op: string,
    attributes: readonly { name: string; type: number; value: unknown }[],
    inputs: readonly tfjs.Tensor[],
    outputs: number,
  ): tfjs.Tensor[];
}

const PACKAGES = ['@tensorflow/tfjs-node-gpu', '@tensorflow/tfjs-node'];

const INSTALL = `Install it beside fewfold or in this folder:
  npm install @tensorflow/tfjs-node        # on the CPU
  npm install @tensorflow/tfjs-node-gpu    # on an NVIDIA GPU, with CUDA 11.2 and cuDNN 8.1
It has no ready-made binary for Windows: use WSL there, or train in PyTorch (docs/pretrain.md).`;

/** What a machine with an NVIDIA driver has: on Linux, and under WSL. */
const NVIDIA_DRIVER = ['/dev/nvidiactl', '/usr/lib/wsl/lib/libcuda.so.1'];

export function nativeBackendOf(tf: TensorFlow): NativeBackend {
  return tf.backend() as unknown as NativeBackend;
}

/** TensorFlow falls back on the CPU with a warning that is lost among its others, so we hide those and give this. */
export function warnOfIdleGpu(tf: TensorFlow, warn: (message: string) => void): void {
  const { isUsingGpuDevice, isGPUPackage } = nativeBackendOf(tf);
  const isHidden = ['', '-1'].includes(process.env.CUDA_VISIBLE_DEVICES ?? 'all');
  if (isUsingGpuDevice || isHidden || !NVIDIA_DRIVER.some((path) => existsSync(path))) return;
  warn(
    `this machine has an NVIDIA GPU, but training runs on the CPU. ${
      isGPUPackage
        ? 'TensorFlow.js needs CUDA 11.2 and cuDNN 8.1 (libcudart.so.11.0, libcudnn.so.8), and cannot use ' +
          'CUDA 12. TF_CPP_MIN_LOG_LEVEL=1 lists the libraries that it misses.'
        : 'Install @tensorflow/tfjs-node-gpu, with CUDA 11.2 and cuDNN 8.1.'
    }`,
  );
}

/** TensorFlow reads `threads` when it first loads, and keeps to it for the life of the process. */
export function loadTensorFlow(threads: number): TensorFlow {
  const found = PACKAGES.flatMap(locate);
  if (found.length === 0) {
    throw new InputError(`pretrain needs TensorFlow.js, which is not installed. ${INSTALL}`);
  }
  process.env.TF_CPP_MIN_LOG_LEVEL ??= '2';
  process.env.TF_NUM_INTRAOP_THREADS ??= String(threads);
  process.env.TF_NUM_INTEROP_THREADS ??= '1';
  // tfjs-node 4.22 calls these. Node 22 warns of both, and Node 23 removed the second.
  Object.assign(util, {
    isArray: Array.isArray,
    isNullOrUndefined: (value: unknown) => value === null || value === undefined,
  });
  const failures: string[] = [];
  for (const path of found) {
    try {
      return createRequire(import.meta.url)(path);
    } catch (error) {
      failures.push(`  ${path}: ${messageOf(error).split('\n')[0]}`);
    }
  }
  throw new InputError(
    `TensorFlow.js is installed but does not load; its install script may not have run.\n` +
      `${failures.join('\n')}\n${INSTALL}`,
  );
}

/** Looks from fewfold's own place, then from the working directory. Node adds NODE_PATH to both. */
function locate(name: string): string[] {
  const places = [import.meta.url, resolve('package.json')];
  return places.flatMap((from) => attempt(() => createRequire(from).resolve(name)) ?? []).slice(0, 1);
}
