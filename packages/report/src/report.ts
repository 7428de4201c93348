import type { Reporter } from '@fewfold/core';
import type { Report } from './contents.js';

/** One HTML file that needs no script and no network. The plotting libraries load here, and nowhere else. */
export async function renderReport(report: Report, reporter: Reporter): Promise<string> {
  const { page } = await import('./page/page.js');
  return (await page(report, reporter)).source;
}
