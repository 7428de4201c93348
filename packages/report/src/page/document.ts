import type { Reporter } from '@fewfold/core';
import { type Content, markup } from '../markup.js';
import { bullets, more } from './parts.js';
import { STYLE } from './style.js';
import type { Thumbnails } from './thumbnails.js';

const MOST_WARNINGS = 8;

/** A section with no body is left out. */
export type Section = readonly [id: string, title: string, body: Content];

interface Page {
  /** The line above the title. */
  readonly origin: string;
  readonly title: string;
  readonly summary: Content;
  readonly warnings: readonly string[];
  readonly sections: readonly Section[];
}

/** Every report is one such file, which needs no script and no network. */
export async function documentOf(page: Page, thumbnails: Thumbnails, reporter: Reporter): Promise<string> {
  const { origin, title, summary, warnings } = page;
  const shown = page.sections.filter(([, , body]) => body);
  const links = shown.map(([id, name]) => markup`<a href="#${id}">${name}</a>`);
  const sections = shown.map(
    ([id, name, body]) => markup`<section id="${id}"><h2>${name}</h2>${body}</section>`,
  );
  const doubts = [bullets(warnings.slice(0, MOST_WARNINGS)), more(warnings.slice(MOST_WARNINGS))];
  return markup`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <meta http-equiv="Content-Security-Policy"
          content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <title>${title}</title>
        <link rel="icon" href="data:,">
        <style>${STYLE}${await thumbnails.styles(reporter)}</style>
      </head>
      <body>
        <header>
          <p class="note">${origin}</p>
          <h1>${title}</h1>
          ${summary}
          ${warnings.length > 0 && markup`<aside><b>Warnings</b>${doubts}</aside>`}
        </header>
        <nav>${links}</nav>
        <main>${sections}</main>
      </body>
    </html>
  `.source;
}
