import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';

it('has public declarations that never mention TensorFlow.js, which users need not have', () => {
  const reached = new Set(['index']);
  for (const name of reached) {
    const text = readFileSync(new URL(`../dist/${name}.d.ts`, import.meta.url), 'utf8');
    expect(text, name).not.toMatch(/['"]@tensorflow\//);
    for (const [, next] of text.matchAll(/['"]\.\/(.+?)\.js['"]/g)) reached.add(next);
  }
  expect(reached).toContain('checkpoint');
});
