import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { launchChromium } from '../../scripts/src/chromium.js';

export const PHONE = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };

/** One Chromium for a suite. A visit's `faults` are errors, breaches of the policy, and requests to any other site. */
export function visitor() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser.close());
  return async (url, device = {}) => {
    const page = await browser.newPage(device);
    onTestFinished(() => page.close());
    const faults = [];
    page.on('console', (message) => faults.push(message.text()));
    page.on('pageerror', (error) => faults.push(error.message));
    page.on(
      'request',
      (sent) => new URL(sent.url()).origin === new URL(url).origin || faults.push(sent.url()),
    );
    await page.goto(url);
    const expectTexts = (selector, texts) =>
      expect.poll(() => page.locator(selector).allTextContents(), { timeout: 20_000 }).toEqual(texts);
    return { page, faults, expectTexts };
  };
}
