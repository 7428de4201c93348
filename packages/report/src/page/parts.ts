// The pieces that every section of the page is made of.

import type { ComparisonRun } from '@fewfold/core';
import { gridX, type Markish, type PlotOptions, plot, type Plot as Rendered } from '@observablehq/plot';
import { parseHTML } from 'linkedom';
import { type Content, Markup, markup } from '../markup.js';
import { taskName } from '../tables/task-name.js';
import { change, points } from '../text.js';
import { TABLE_SIZES } from './style.js';
import type { Subject } from './subjects.js';

/** The style sheet gives each a light and a dark value. */
export const INK = {
  baseline: 'var(--baseline)',
  ensemble: 'var(--ensemble)',
  control: 'var(--control)',
  good: 'var(--good)',
  bad: 'var(--bad)',
  rule: 'var(--faint)',
} as const;

/** Of a study's answerers, in their order. */
export const SIDES = [
  { label: 'Baseline', ink: INK.baseline },
  { label: 'Ensemble', ink: INK.ensemble },
] as const;

const { document } = parseHTML('<html></html>');

/** An Observable Plot as inline SVG. `description` is what a screen reader says in its place. */
export function chart(description: string, options: PlotOptions): Markup {
  const margins = options.y?.label ? { marginBottom: 38, marginLeft: 46 } : {};
  const [x, y] = [options.x, options.y].map(
    (axis) => ({ labelAnchor: 'center', labelArrow: false, ...axis }) as const,
  );
  const svg: Element & Rendered = plot({ ...margins, ...options, x, y, document, className: 'plot' });
  svg.querySelector('style')?.remove();
  svg.setAttribute('role', 'img');
  svg.setAttribute('aria-label', description);
  // A hundredth of a pixel is precise enough, and halves the size. Text between tags is left alone.
  const tidy = (tag: string): string => tag.replace(/(\.\d\d)\d{4,}/g, '$1');
  return new Markup(svg.outerHTML.replace(/<[^>]+>/g, tidy));
}

/** Plots of one line each, which stand above one another, and the axis that goes below them. */
export function strips(width: number, height: number, domain: readonly number[]) {
  const frame = { width, marginLeft: 14, marginRight: 14 };
  const x = { domain, nice: 6, ticks: 6 };
  return {
    strip: (description: string, marks: Markish[]) =>
      chart(description, {
        ...frame,
        height,
        x: { ...x, axis: null },
        y: { axis: null, domain: [-1, 1] },
        marks: [gridX({ ticks: x.ticks }), marks],
      }),
    axis: (label: string) =>
      chart(label, { ...frame, height: 38, marginTop: 0, marginBottom: 37, x: { ...x, label } }),
  };
}

export interface Section {
  readonly id: string;
  readonly title: string;
  /** How to read it. */
  readonly lead: Content;
  readonly body: Content;
}

export function legend(entries: readonly { readonly label: string; readonly ink: string }[]): Markup {
  const keys = entries.map(({ label, ink }) => markup`<li><i style="background:${ink}"></i>${label}</li>`);
  return markup`<ul class="legend">${keys}</ul>`;
}

/**
 * The first `words` columns hold text, and the others figures. Where a table of many columns has too little room,
 * the style sheet lays each row out as a block, in which each cell shows its `data-column`.
 */
export function table(header: readonly Content[], rows: readonly (readonly Content[])[], words = 1): Markup {
  const size = TABLE_SIZES.findLast(({ columns }) => header.length >= columns);
  const names = header.map((cell) => new Markup(markup`${cell}`.source.replace(/<[^>]*>/g, '')));
  const head = header.map((cell) => markup`<th scope="col">${cell}</th>`);
  const cellOf = (cell: Content, i: number) =>
    markup`<td${size && i > 0 && markup` data-column="${names[i]}"`}>${cell}</td>`;
  const body = rows.map((row) => markup`<tr>${row.map(cellOf)}</tr>`);
  return markup`<div class="scroll"><table class="words-${words} ${size && `of-${size.columns}`}">
    <thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div>`;
}

export function bullets(items: readonly Content[]): Markup {
  return markup`<ul>${items.map((item) => markup`<li>${item}</li>`)}</ul>`;
}

/** The rest of a list. It starts closed, and is printed whole. */
export function more(rest: readonly Content[]): Content {
  return (
    rest.length > 0 &&
    markup`<details class="more"><summary>${rest.length} more</summary>${bullets(rest)}</details>`
  );
}

export function withInterval(figure: string, halfWidth: number): Markup {
  return markup`${figure} <small class="interval">± ${points(halfWidth)}</small>`;
}

export function coloured(difference: number, digits: number): Markup {
  const text = change(difference, digits);
  return markup`<span class="${['harms', '', 'helps'][Math.sign(Number(text)) + 1]}">${text}</span>`;
}

/** A name that may wrap after the slashes of a path, and between the corners of a box. */
export function path(name: string): Content {
  return name.split(/(?<=[/_#,])/).map((part, i) => (i === 0 ? part : markup`<wbr>${part}`));
}

/** One panel for each subject. Where there are several, all but the first start closed. */
export function panels(subjects: readonly Subject[], body: (subject: Subject) => Content): Content {
  return subjects.map(
    (subject, i) =>
      markup`<details class="panel"${i === 0 && ' open'}><summary>${subject.title}</summary>${body(subject)}</details>`,
  );
}

export function byRun(runs: readonly ComparisonRun[], body: (run: ComparisonRun) => Content): Content {
  return runs.map((run) => [runs.length > 1 && markup`<h3>${taskName(run)}</h3>`, body(run)]);
}
