// Follows a tutorial as a reader would. Its code blocks say what to do:
//   ```sh               is run, and a ```text block straight after it shows what it printed
//   ```sh install       is stood in for by a link to this checkout; .ci/check-package tests real installs
//   ```js title="FILE"  is saved under that name, in any language
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { marked } from 'marked';

const ROOT = resolve(import.meta.dirname, '../..');
export const TUTORIALS = join(ROOT, 'docs/tutorials');

/** Returns the page with the output of this run in it. A command that fails throws. */
export function follow(page: string, env: NodeJS.ProcessEnv = process.env): string {
  const cwd = mkdtempSync(join(tmpdir(), 'fewfold-tutorial-'));
  let printed: string | undefined;
  try {
    return marked
      .lexer(page)
      .map((token) => {
        if (token.type === 'space') return token.raw;
        if (token.type === 'code' && token.lang === 'text' && printed !== undefined) {
          return `\`\`\`text\n${printed}\n\`\`\`${/\n*$/.exec(token.raw)}`;
        }
        printed = token.type === 'code' ? act(token.lang ?? '', token.text, cwd, env) : undefined;
        return token.raw;
      })
      .join('');
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

function act(language: string, text: string, cwd: string, env: NodeJS.ProcessEnv): string | undefined {
  const file = /title="(.+)"/.exec(language)?.[1];
  if (file) writeFileSync(join(cwd, file), `${text}\n`);
  if (language === 'sh install') {
    mkdirSync(join(cwd, 'node_modules/.bin'), { recursive: true });
    symlinkSync(ROOT, join(cwd, 'node_modules/fewfold'));
    symlinkSync(join(ROOT, 'api/bin.js'), join(cwd, 'node_modules/.bin/fewfold'));
  }
  if (language !== 'sh') return undefined;
  // A terminal shows warnings and results together. Progress leaves no trace there.
  const { status, stdout } = spawnSync('bash', ['-ec', `exec 2>&1\n${text}`], {
    cwd,
    env: { ...env, npm_config_offline: 'true', npm_config_update_notifier: 'false' },
    encoding: 'utf8',
  });
  if (status !== 0) throw new Error(`This ended with status ${status}:\n${text}\n\n${stdout}`);
  return stdout
    .replace(/^progress: .*\n/gm, '')
    .replaceAll(`${cwd}/`, '')
    .trimEnd();
}
