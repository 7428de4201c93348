// When a library does not load, ONNX Runtime and Node say little of why.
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

/** What to do when ONNX Runtime itself does not load. `failures` are the messages of Node's loader. */
export function adviceOnLoading(failures: string, platform: string): string {
  if (/GLIBC(XX)?_|CXXABI_/.test(failures))
    return 'It needs glibc 2.28 or later, as in Debian 10, Ubuntu 20.04 or RHEL 8.';
  if (/ld-linux|musl|Error relocating/.test(failures))
    return 'It needs glibc, which Alpine lacks. Use an image that is based on Debian, such as node:22-slim.';
  if (platform === 'darwin' && /dlopen|darwin\/x64/.test(failures))
    return 'It needs macOS 14 or later on Apple silicon, and a Node that is built for arm64.';
  if (platform === 'win32' && /could not be found|initialization routine|cannot run/.test(failures))
    return 'Install the latest Visual C++ Redistributable from Microsoft.';
  return 'Run "npm install onnxruntime-node".';
}
