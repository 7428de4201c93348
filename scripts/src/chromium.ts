import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';

/** The browser that tests and pictures of the report use, where there is one. */
export const CHROMIUM =
  process.env.FEWFOLD_CHROMIUM ||
  (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, 'chromium'))
    .find(existsSync);

export function launchChromium(): Promise<Browser> {
  if (!CHROMIUM)
    throw new Error('there is no chromium on PATH. Install it, or name one in FEWFOLD_CHROMIUM.');
  // Playwright's own flags already turn off updates, sync and other traffic in the background.
  return chromium.launch({ executablePath: CHROMIUM, args: ['--disable-gpu', '--disable-quic'] });
}
