#!/usr/bin/env node
import { fileURLToPath } from 'node:url';
import zlib from 'node:zlib';

// Checked before the rest is imported, which would fail with a SyntaxError about a missing export.
if (zlib.crc32) {
  const { main } = await import('@fewfold/cli');
  await main(process.argv.slice(2), fileURLToPath(new URL('../adapters.json', import.meta.url)));
} else {
  console.error(
    `error: fewfold needs Node 20.15 or a later 20, or else 22.2 or later. This is ${process.version}.`,
  );
  process.exitCode = 2;
}
