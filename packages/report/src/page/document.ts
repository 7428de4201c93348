import type { Reporter } from '@fewfold/core';
import { type Content, markup } from '../markup.js';
import { bullets, more, type Section } from './parts.js';
import { STYLE } from './style.js';
import type { Thumbnails } from './thumbnails.js';

const MOST_WARNINGS = 8;

interface Page {
  /** The line above the title. */
  readonly origin: string;
  readonly title: string;
  readonly summary: Content;
  readonly warnings: readonly string[];
  readonly sections: readonly (Section | false)[];
}

/** Every report is one such file, which needs no script and no network. */
export async function documentOf(page: Page, thumbnails: Thumbnails, reporter: Reporter): Promise<string> {
  const { origin, title, summary, warnings } = page;
  const sections = page.sections.filter((section) => section !== false);
  const links = sections.map((section) => markup`<a href="#${section.id}">${section.title}</a>`);
  const doubts = [bullets(warnings.slice(0, MOST_WARNINGS)), more(warnings.slice(MOST_WARNINGS))];
  return markup`<!doctype html><html lang="en"><head><meta charset="utf-8"><title>${title}</title>
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
    <meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">
    <style>${STYLE}${await thumbnails.styles(reporter)}</style></head>
    <body><header><p class="note">${origin}</p><h1>${title}</h1>${summary}
    ${warnings.length > 0 && markup`<aside><b>Warnings</b>${doubts}</aside>`}</header>
    <nav>${links}</nav><main>${sections.map(sectionOf)}</main></body></html>
    `.source;
}

function sectionOf({ id, title, lead, body }: Section): Content {
  return markup`<section id="${id}"><h2>${title}</h2><p class="lead">${lead}</p>${body}</section>`;
}
