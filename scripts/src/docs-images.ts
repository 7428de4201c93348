// Makes docs/images from the embedded example. Arguments, such as --cache-dir, are passed on to fewfold.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { unzipSync } from 'fflate';
import sharp from 'sharp';
import { launchChromium } from './chromium.js';

const ROOT = resolve(import.meta.dirname, '../..');
const PAIR = ['digit-two/lora.png', 'digit-two/rubik.png'];
const cwd = mkdtempSync(join(tmpdir(), 'fewfold-images-'));

function fewfold(...args: string[]): void {
  const flags = ['--config', join(ROOT, 'adapters.json'), ...process.argv.slice(2)];
  execFileSync(process.execPath, [join(ROOT, 'api/bin.js'), ...args, ...flags], { cwd, stdio: 'inherit' });
}

async function save(name: string, png: Uint8Array): Promise<void> {
  mkdirSync(join(ROOT, 'docs/images'), { recursive: true });
  await sharp(png)
    .png({ palette: true })
    .toFile(join(ROOT, 'docs/images', name));
}

/** The page down to its list of sections. */
async function topOf(report: string): Promise<Uint8Array> {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage({ viewport: { width: 1000, height: 1000 }, deviceScaleFactor: 1.6 });
    await page.goto(pathToFileURL(report).href);
    const bottom = await page.locator('nav').evaluate((nav) => nav.getBoundingClientRect().bottom);
    return await page.screenshot({ clip: { x: 0, y: 0, width: 1000, height: bottom + 20 } });
  } finally {
    await browser.close();
  }
}

try {
  fewfold('compare', '--report', 'report.html');
  await save('report.png', await topOf(join(cwd, 'report.html')));

  const glyphs = unzipSync(readFileSync(join(ROOT, 'examples/glyphs/glyphs.zip')));
  for (const path of PAIR) {
    mkdirSync(join(cwd, dirname(path)), { recursive: true });
    writeFileSync(join(cwd, path), glyphs[`test/${path}`]);
  }
  fewfold('explain', ...PAIR, '--scorer', 'protonet,simforest,gbrff', '--out', 'explain.png');
  await save('explain.png', readFileSync(join(cwd, 'explain.png')));
} finally {
  rmSync(cwd, { recursive: true });
}
