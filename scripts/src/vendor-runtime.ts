// On Linux x64, onnxruntime-node downloads CUDA libraries as it installs, and npm drops it when that fails.
// So fewfold's package carries the CPU build for that one platform, as a fallback.
import { execSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const NAME = 'onnxruntime-node';
const TARGET = 'packages/vision/dist/vendor/ort';

if (existsSync(join('node_modules', NAME))) copyFrom('.');
else {
  // An npm too old for "allowScripts" has tried that download here too. Fetch the package without its script.
  const version = JSON.parse(readFileSync('package.json', 'utf8')).optionalDependencies[NAME];
  const cwd = mkdtempSync(join(tmpdir(), 'fewfold-'));
  try {
    const flags = '--prefix . --global=false --dry-run=false --ignore-scripts --prefer-offline --no-audit';
    execSync(`npm install ${flags} ${NAME}@${version}`, { cwd });
    copyFrom(cwd);
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

// The WebAssembly kernels hold parts of their compiler's standard library.
for (const name of ['LICENSE', 'NOTICE'])
  cpSync(join('node_modules/assemblyscript', name), join('packages/core/dist/vendor/assemblyscript', name));

function copyFrom(project: string): void {
  rmSync(TARGET, { recursive: true, force: true });
  for (const part of ['dist', 'bin/napi-v6/linux/x64']) {
    cpSync(join(project, 'node_modules', NAME, part), join(TARGET, part), {
      recursive: true,
      filter: (path) => !/\.(map|ts)$|libonnxruntime_providers_/.test(path),
    });
  }
  cpSync('scripts/onnxruntime-notice.txt', join(TARGET, 'LICENSE'));
  // The npm package has no notices. These are from the Python package of the same version, so renew them with it.
  cpSync('scripts/onnxruntime-third-party-notices.txt', join(TARGET, 'ThirdPartyNotices.txt'));
  writeFileSync(join(TARGET, 'package.json'), '{ "type": "commonjs" }\n');
}
