// All that ONNX Runtime says when CUDA cannot start is "Failed to load shared library".
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';

/** What keeps a provider's library from loading on Linux. `folder` holds ONNX Runtime's binaries. */
export function whatIsMissing(device: string, folder: string): string | undefined {
  const name = `libonnxruntime_providers_${device}.so`;
  if (!existsSync(join(folder, name))) {
    return (
      `${name} is missing, which onnxruntime-node downloads as it installs. Run "npm install onnxruntime-node" ` +
      'and "node node_modules/onnxruntime-node/script/install"'
    );
  }
  const { stdout } = spawnSync('ldd', [join(folder, name)], { encoding: 'utf8' });
  const missing = new Set(stdout?.match(/\S+(?= => not found)/g));
  if (missing.size === 0) return undefined;
  return `these libraries are not installed, or not on LD_LIBRARY_PATH: ${[...missing].join(', ')}`;
}
