import type { Reservoir } from '../evidence/reservoir.js';
import type { Example } from '../evidence/study.js';
import { type Content, markup } from '../markup.js';
import { counted, points } from '../text.js';
import { bullets, panels, path, type Subject, sidesOf } from './parts.js';
import type { Thumbnails } from './thumbnails.js';

const MOST_SUPPORT = 5;

export function examples(subjects: readonly Subject[], thumbnails: Thumbnails): Content {
  /** `right` is the answerer that is right in all of them. */
  const column = (title: string, { items, seen }: Reservoir<Example>, right: number): Content => {
    const choice = ({ name, support, confidence }: Example['choices'][number], who: number): Content =>
      markup`<div class="choice ${who === right ? 'right' : 'wrong'}">
        <div>${support.slice(0, MOST_SUPPORT).map((image) => thumbnails.show(image))}</div>
        <p><small>${sidesOf(true)[who].label}, ${points(confidence, 0)}%</small><br><b>${who === right ? '✓' : '✗'}</b> ${path(name)}</p></div>`;
    const row = ({ query, choices }: Example): Content =>
      markup`<div class="choice"><div>${thumbnails.show(query)}</div><p><small>Query</small></p></div>${choices.map(choice)}`;
    const share = seen === 0 ? 'none' : `${items.length} of ${counted(seen, 'query', 'queries')}`;
    return markup`<div><h4>${title} <small>${share}</small></h4>${bullets(items.map(row), 'examples')}</div>`;
  };
  const both = ({ study }: Subject): Content =>
    markup`<div class="columns">${column('Corrected', study.corrected, 1)}${column('Broken', study.broken, 0)}</div>`;
  return markup`<p class="lead">A random sample of the queries that fusion put right, and of those that it spoilt.
    Beside each are the support images of the class that each side chose (${MOST_SUPPORT} at most), and how sure it was.
    Point at an image for its file.</p>${panels(subjects, both)}`;
}
