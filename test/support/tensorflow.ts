import { createRequire } from 'node:module';

/**
 * Whether the tests that need TensorFlow.js's native backend run: `export NODE_PATH=$(.ci/install-tensorflow)`
 * provides it. With FEWFOLD_TENSORFLOW=1 they run in any case, so a missing backend fails them.
 */
export const TENSORFLOW =
  Boolean(process.env.FEWFOLD_TENSORFLOW) ||
  ['@tensorflow/tfjs-node-gpu', '@tensorflow/tfjs-node'].some(isInstalled);

function isInstalled(name: string): boolean {
  try {
    return Boolean(createRequire(import.meta.url).resolve(name));
  } catch {
    return false;
  }
}
