// The pieces that every section of a page is made of.
import type { Episode } from '@fewfold/core';
import type { Study } from '../evidence/study.js';
import { type Content, type Markup, markup } from '../markup.js';
import { points } from '../text.js';
import { TABLE_SIZES } from './style.js';

/** The style sheet gives each a light and a dark value. */
export const INK = {
  baseline: 'var(--baseline)',
  ensemble: 'var(--ensemble)',
  control: 'var(--control)',
  good: 'var(--good)',
  bad: 'var(--bad)',
  rule: 'var(--faint)',
};

/** Of a study's answerers, in their order. */
const SIDES = [
  { label: 'Baseline', ink: INK.baseline },
  { label: 'Ensemble', ink: INK.ensemble },
];

export function sidesOf(hasEnsemble: boolean): typeof SIDES {
  return hasEnsemble ? SIDES : [{ label: 'Alone', ink: INK.baseline }];
}

/** The paragraph that opens a section, and says how to read it. */
export const lead: typeof markup = (...text) => markup`<p class="lead">${markup(...text)}</p>`;

export const note: typeof markup = (...text) => markup`<p class="note">${markup(...text)}</p>`;

export function legend(entries: readonly { readonly label: string; readonly ink: string }[]): Markup {
  const keys = entries.map(({ label, ink }) => markup`<li><i style="background:${ink}"></i>${label}</li>`);
  return markup`<ul class="legend">${keys}</ul>`;
}

/** Cells by the names of their columns. */
export type Row = Readonly<Record<string, Content>>;

/**
 * The first `words` columns hold text, and the others figures. Where a table of many columns has too little room,
 * the style sheet lays each row out as a block, in which each cell shows its `data-column`.
 */
export function table(rows: readonly Row[], words = 1): Content {
  if (rows.length === 0) return false;
  const names = Object.keys(rows[0]);
  const size = TABLE_SIZES.findLast(({ columns }) => names.length >= columns);
  const head = names.map((name) => markup`<th scope="col">${path(name)}</th>`);
  const cellOf = (row: Row, name: string, i: number) =>
    markup`<td${size && i > 0 && markup` data-column="${name}"`}>${row[name]}</td>`;
  const body = rows.map((row) => markup`<tr>${names.map((name, i) => cellOf(row, name, i))}</tr>`);
  return markup`<div class="scroll">
    <table class="words-${words} ${size && `of-${size.columns}`}">
      <thead><tr>${head}</tr></thead>
      <tbody>${body}</tbody>
    </table>
  </div>`;
}

export function bullets(items: readonly Content[], kind?: string): Markup {
  return markup`<ul class="${kind}">${items.map((item) => markup`<li>${item}</li>`)}</ul>`;
}

/** The rest of a list. It starts closed, and is printed whole. */
export function more(rest: readonly Content[]): Content {
  if (rest.length === 0) return false;
  return markup`<details class="more"><summary>${rest.length} more</summary>${bullets(rest)}</details>`;
}

export function withInterval(figure: string, halfWidth: number): Markup {
  return markup`${figure} <small class="interval">± ${points(halfWidth)}</small>`;
}

/** A name that may wrap after the slashes of a path, and between the corners of a box. */
export function path(name: string): Content {
  return name.split(/(?<=[/_#,])(?! )/).map((part, i) => (i === 0 ? part : markup`<wbr>${part}`));
}

/** A study that the page shows in detail. */
export interface Subject {
  readonly title: string;
  readonly study: Study;
  /** Gone through several times. */
  readonly episodes: Iterable<Episode>;
}

/** One panel for each subject. Where there are several, all but the first start closed. */
export function panels(subjects: readonly Subject[], body: (subject: Subject) => Content): Content {
  return subjects.map(
    (subject, i) => markup`<details class="panel"${i === 0 && ' open'}>
      <summary>${subject.title}</summary>
      ${body(subject)}
    </details>`,
  );
}

export type Tile = readonly [title: Content, plot: Content, foot: Content];

export function tiles(figures: readonly Tile[]): Markup {
  const all = figures.map(([title, plot, foot]) => markup`<figure><h4>${title}</h4>${plot}${foot}</figure>`);
  return markup`<div class="tiles">${all}</div>`;
}
