// On Linux x64, onnxruntime-node downloads CUDA libraries as it installs, and npm drops it when that fails.
// So fewfold's package carries the CPU build for that one platform, as a fallback.
import { cpSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const source = 'node_modules/onnxruntime-node';
const target = 'packages/vision/dist/vendor/ort';

if (existsSync(source)) {
  rmSync(target, { recursive: true, force: true });
  for (const part of ['dist', 'bin/napi-v6/linux/x64']) {
    cpSync(join(source, part), join(target, part), {
      recursive: true,
      filter: (path) => !/\.(map|ts)$/.test(path),
    });
  }
  cpSync('scripts/onnxruntime-notice.txt', join(target, 'LICENSE'));
  writeFileSync(join(target, 'package.json'), '{ "type": "commonjs" }\n');
} else {
  console.warn(`${source} is not installed, so this build carries no copy of ONNX Runtime.`);
}
