import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Slugger from 'github-slugger';
import { parseHTML } from 'linkedom';
import { marked } from 'marked';
import { describe, expect, it } from 'vitest';
import { scratch } from './support/scratch.js';
import { ROOT } from './support/shared.js';

const PAGES = [
  'README.md',
  ...['docs', 'examples'].flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
      .filter((name) => name.endsWith('.md'))
      .map((name) => join(folder, name)),
  ),
];

function elements(page: string, selector: string) {
  const html = marked.parse(readFileSync(join(ROOT, page), 'utf8'), { async: false });
  return [...parseHTML(`<html><body>${html}</body></html>`).document.querySelectorAll(selector)];
}

/** The anchors that GitHub gives a page's headings. */
function anchorsOf(page: string): string[] {
  const slugger = new Slugger();
  return elements(page, 'h1, h2, h3, h4, h5, h6').map(({ textContent }) => slugger.slug(textContent));
}

/** Links and images within the project, with paths from its root. */
function linksOf(page: string): { path: string; anchor?: string }[] {
  return elements(page, 'a, img')
    .map((element) => element.getAttribute('href') ?? element.getAttribute('src'))
    .filter((address) => !/^[a-z]+:/.test(address))
    .map((address) => {
      const [path, anchor] = address.split('#').map(decodeURIComponent);
      return { path: path ? join(dirname(page), path) : page, anchor };
    });
}

describe('the manual', () => {
  it.each(PAGES)('%s links only to files and headings that exist', (page) => {
    const broken = linksOf(page).filter(
      ({ path, anchor }) => !existsSync(join(ROOT, path)) || (anchor && !anchorsOf(path).includes(anchor)),
    );
    expect(broken).toEqual([]);
  });

  it('can be reached, page by page, from the README', () => {
    const reached = new Set(['README.md']);
    for (const page of reached)
      for (const { path } of linksOf(page)) if (PAGES.includes(path)) reached.add(path);
    expect(PAGES.filter((page) => page.startsWith('docs') && !reached.has(page))).toEqual([]);
  });

  it('has a reference that is current', () => {
    const folder = scratch();
    execFileSync(process.execPath, [join(ROOT, 'scripts/dist/write-reference.js'), folder]);
    for (const name of ['flags.md', 'keys.md']) {
      const committed = readFileSync(join(ROOT, 'docs/reference', name), 'utf8');
      expect(committed, 'run `npm run docs:reference`').toBe(readFileSync(join(folder, name), 'utf8'));
    }
  });
});
