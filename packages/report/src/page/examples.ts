import type { Reservoir } from '../evidence/reservoir.js';
import type { Choice, Example } from '../evidence/study.js';
import { type Content, markup } from '../markup.js';
import { counted, points } from '../text.js';
import { panels, path, type Section } from './parts.js';
import type { Subject } from './subjects.js';
import type { Thumbnails } from './thumbnails.js';

const MOST_SUPPORT = 5;

export function examples(subjects: readonly Subject[], thumbnails: Thumbnails): Section {
  const choice = (who: string, { name, support, confidence }: Choice, right: boolean): Content =>
    markup`<div class="choice ${right ? 'right' : 'wrong'}">
      <div>${support.slice(0, MOST_SUPPORT).map((image) => thumbnails.show(image))}</div>
      <p><small>${who}, ${points(confidence, 0)}%</small><br><b>${right ? '✓' : '✗'}</b> ${path(name)}</p></div>`;

  const column = (kind: 'Corrected' | 'Broken', { items, seen }: Reservoir<Example>): Content => {
    const rows = items.map(({ query, truth, mistake }) => {
      const [before, after] = kind === 'Corrected' ? [mistake, truth] : [truth, mistake];
      return markup`<li><div class="choice"><div>${thumbnails.show(query)}</div><p><small>Query</small></p></div>
        ${choice('Baseline', before, before === truth)}${choice('Ensemble', after, after === truth)}</li>`;
    });
    const share = seen === 0 ? 'none' : `${items.length} of ${counted(seen, 'query', 'queries')}`;
    return markup`<div><h4>${kind} <small>${share}</small></h4><ul class="examples">${rows}</ul></div>`;
  };

  const both = ({ study }: Subject): Content =>
    markup`<div class="columns">${column('Corrected', study.corrected)}${column('Broken', study.broken)}</div>`;

  return {
    id: 'examples',
    title: 'Corrected and broken',
    lead:
      'A random sample of the queries that fusion put right, and of those that it spoilt. Beside each are the support ' +
      `images of the class that each side chose (${MOST_SUPPORT} at most), and how sure it was. Point at an image for its file.`,
    body: panels(subjects, both),
  };
}
