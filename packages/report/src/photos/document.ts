import type { Reporter } from '@fewfold/core';
import { type Content, type Markup, markup } from '../markup.js';
import type { Section } from '../page/parts.js';
import { STYLE } from '../page/style.js';
import type { Gallery } from './gallery.js';

const PHOTO_STYLE = markup`
.photos { display: flex; flex-wrap: wrap; gap: 6px; align-items: center; }
.photos .thumb { width: 96px; height: 96px; }
.cases { margin: 12px 0; padding: 0; list-style: none; }
.cases li { display: grid; grid-template-columns: 4fr 3fr 3fr; gap: 8px 24px; padding: 10px 0; border-top: 1px solid var(--line); break-inside: avoid; }
.cases p, .sets p { margin: 0 0 4px; font-size: 13px; line-height: 1.3; }
.cases li > div { display: grid; grid-row: span 2; grid-template-rows: subgrid; gap: 0; align-items: start; }
.cases li > div + div .thumb { width: 80px; height: 80px; }
.sets { display: flex; flex-wrap: wrap; gap: 16px 28px; margin: 12px 0; padding: 0; list-style: none; }
.sets p { width: 0; min-width: 100%; margin-top: 4px; }
@media (max-width: 700px) {
  .cases li { grid-template-columns: 1fr 1fr; }
  .cases li > :first-child { grid-column: span 2; }
  .cases li > div + div .thumb { width: 48px; height: 48px; }
}
`;

interface Page {
  readonly command: string;
  readonly title: string;
  readonly summary: Content;
  readonly warnings: readonly string[];
  readonly sections: readonly (Section | false)[];
}

/** One file that needs no script and no network. */
export async function documentOf(page: Page, { thumbnails }: Gallery, reporter: Reporter): Promise<Markup> {
  const { command, title, summary, warnings } = page;
  const sections = page.sections.filter((section) => section !== false);
  const links = sections.map((section) => markup`<a href="#${section.id}">${section.title}</a>`);
  const doubts = warnings.slice(0, 8).map((warning) => markup`<li>${warning}</li>`);
  return markup`<!doctype html><html lang="en"><head><meta charset="utf-8"><title>${title}</title>
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
    <meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">
    <style>${STYLE}${PHOTO_STYLE}${await thumbnails.styles(reporter)}</style></head>
    <body><header><p class="note">fewfold ${command}</p><h1>${title}</h1>${summary}
    ${doubts.length > 0 && markup`<aside><b>Warnings</b><ul>${doubts}</ul></aside>`}</header>
    <nav>${links}</nav><main>${sections.map(sectionOf)}</main></body></html>
    `;
}

function sectionOf({ id, title, lead, body }: Section): Markup {
  return markup`<section id="${id}"><h2>${title}</h2><p class="lead">${lead}</p>${body}</section>`;
}

export function firstOf(most: number, all: readonly unknown[]): string {
  return all.length > most ? ` These are the first ${most} of ${all.length.toLocaleString('en')}.` : '';
}
