import { dot, line } from '@observablehq/plot';
import type { Bin } from '../evidence/reliability.js';
import { type Content, markup } from '../markup.js';
import { counted, points } from '../text.js';
import { chart, INK, legend, type Section, SIDES } from './parts.js';
import type { Subject } from './subjects.js';

/** The accuracy of fewer queries than this is mostly noise. */
const LEAST_QUERIES = 10;

export function calibration(subjects: readonly Subject[]): Section {
  return {
    id: 'reliability',
    title: 'Reliability',
    lead:
      'Can the probabilities be believed? Answers are grouped by confidence, and a larger dot holds more of them. ' +
      'Below the diagonal a model is too sure, and above it too modest. The calibration error is the mean gap.',
    body: markup`<div class="tiles">${subjects.map(diagram)}</div>`,
  };
}

function diagram({ title, study: { reliability, hasEnsemble } }: Subject): Content {
  const axis = { domain: [0, 100], grid: true, ticks: 5 };
  const place = { x: (bin: Bin) => 100 * bin.confidence, y: (bin: Bin) => 100 * bin.accuracy };
  const plot = chart('Accuracy against confidence', {
    width: 360,
    height: 320,
    x: { ...axis, label: 'Confidence, %' },
    y: { ...axis, label: 'Accuracy, %' },
    r: { domain: [0, reliability[0].count], range: [1.5, 11] },
    marks: [
      line([0, 100], { x: Number, y: Number, stroke: INK.baseline, strokeWidth: 1, strokeDasharray: '3 3' }),
      reliability.map(({ bins, count }, who) => {
        const shown = bins.filter((bin) => bin.count >= Math.min(LEAST_QUERIES, count / 100));
        const describe = (bin: Bin) =>
          `${counted(bin.count, 'query', 'queries')}, ${points(bin.accuracy, 1)}% right`;
        return [
          line(shown, { ...place, stroke: SIDES[who].ink }),
          dot(shown, { ...place, r: 'count', fill: SIDES[who].ink, title: describe }),
        ];
      }),
    ],
  });
  const keys = reliability.map(({ error }, who) => ({
    label: `${hasEnsemble ? SIDES[who].label : 'Alone'}: error ${points(error, 1)} points`,
    ink: SIDES[who].ink,
  }));
  return markup`<figure><h4>${title}</h4>${plot}${legend(keys)}</figure>`;
}
