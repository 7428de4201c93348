import { randomUUID } from 'node:crypto';
import { mkdtempSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { ConflictError, EditedFile } from './edited-file.js';

function place() {
  const folder = mkdtempSync(join(tmpdir(), 'edited-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return { folder, path: join(folder, 'file') };
}

it('saves again and again, but never over what another has written', async () => {
  const { folder, path } = place();
  const [mine, theirs] = [new EditedFile(path), new EditedFile(path)];
  for (const text of ['a', 'b']) await mine.save(Buffer.from(text));
  await expect(theirs.save(Buffer.from('c'))).rejects.toThrow(ConflictError);
  expect([readdirSync(folder), readFileSync(path, 'utf8')]).toEqual([['file'], 'b']);
  rmSync(path);
  await expect(mine.save(Buffer.from('d'))).rejects.toThrow(ConflictError);
});

it('lets exactly one of several writers at once save', async () => {
  const { folder, path } = place();
  const texts = ['a', 'b', 'c'];
  const saves = await Promise.allSettled(texts.map((text) => new EditedFile(path).save(Buffer.from(text))));
  expect(texts.filter((_, i) => saves[i].status === 'fulfilled')).toEqual([readFileSync(path, 'utf8')]);
  expect(readdirSync(folder)).toEqual(['file']);
});

it("removes what a killed save left, and no other file's", async () => {
  const { folder, path } = place();
  const [own, other] = ['file', 'other'].map((name) => `${name}.${randomUUID()}.tmp`);
  const shortlyBefore = Date.now() / 1000 - 5;
  for (const name of [own, other]) {
    writeFileSync(join(folder, name), 'half');
    utimesSync(join(folder, name), shortlyBefore, shortlyBefore);
  }
  await new EditedFile(path).tidy();
  expect(readdirSync(folder)).toEqual([other]);
});
