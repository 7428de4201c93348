// Compiles each package's AssemblyScript kernels: packages/NAME/assembly/index.ts → packages/NAME/dist/kernels.wasm.
// Compiler options are in packages/NAME/assembly/asconfig.json.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

for (const name of readdirSync('packages')) {
  const folder = join('packages', name, 'assembly');
  const target = join('packages', name, 'dist', 'kernels.wasm');
  if (!existsSync(folder) || isFresh(target, folder)) continue;
  const { main } = await import('assemblyscript/asc');
  const source = join(folder, 'index.ts');
  const { error } = await main([source, '--config', join(folder, 'asconfig.json'), '--outFile', target], {
    stderr: process.stderr,
  });
  if (error) throw error;
}

function isFresh(target: string, folder: string): boolean {
  const built = statSync(target, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return readdirSync(folder).every((file) => statSync(join(folder, file)).mtimeMs < built);
}
