import type { Reservoir } from '../evidence/reservoir.js';
import type { Choice, Example } from '../evidence/study.js';
import { type Content, markup } from '../markup.js';
import { counted, points } from '../text.js';
import { bullets, lead, panels, path, type Subject, sidesOf } from './parts.js';
import type { Thumbnails } from './thumbnails.js';

const MOST_SUPPORT = 5;

export function examples(subjects: readonly Subject[], thumbnails: Thumbnails): Content {
  const both = ({ study }: Subject): Content => markup`<div class="columns">
    ${column('Corrected', study.corrected, thumbnails)}
    ${column('Broken', study.broken, thumbnails)}
  </div>`;
  return [
    lead`A random sample of the queries that fusion put right, and of those that it spoilt. Beside each are
      the support images of the class that each side chose (${MOST_SUPPORT} at most), and how sure it was.
      Point at an image for its file.`,
    panels(subjects, both),
  ];
}

function column(title: string, { items, seen }: Reservoir<Example>, thumbnails: Thumbnails): Content {
  const choice = ({ name, support, confidence, isRight }: Choice, who: number): Content =>
    markup`<div class="choice ${isRight ? 'right' : 'wrong'}">
      <div>${support.slice(0, MOST_SUPPORT).map((image) => thumbnails.show(image))}</div>
      <p>
        <small>${sidesOf(true)[who].label}, ${points(confidence, 0)}%</small><br>
        <b>${isRight ? '✓' : '✗'}</b> ${path(name)}
      </p>
    </div>`;
  const rows = items.map(({ query, choices }) => [
    markup`<div class="choice"><div>${thumbnails.show(query)}</div><p><small>Query</small></p></div>`,
    choices.map(choice),
  ]);
  const share = seen === 0 ? 'none' : `${items.length} of ${counted(seen, 'query', 'queries')}`;
  return markup`<div><h4>${title} <small>${share}</small></h4>${bullets(rows, 'examples')}</div>`;
}
