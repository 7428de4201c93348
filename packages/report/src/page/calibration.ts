import { dot, line } from '@observablehq/plot';
import type { Bin } from '../evidence/reliability.js';
import type { Content } from '../markup.js';
import { counted, points } from '../text.js';
import { diagonalChart } from './charts.js';
import { lead, legend, type Subject, sidesOf, type Tile, tiles } from './parts.js';

/** The accuracy of fewer queries than this is mostly noise. */
const LEAST_QUERIES = 10;

export function calibration(subjects: readonly Subject[]): Content {
  return [
    lead`Can the probabilities be believed? Answers are grouped by confidence, and a larger dot holds more
      of them. Below the diagonal a model is too sure, and above it too modest. The calibration error is
      the mean gap.`,
    tiles(subjects.map(diagram)),
  ];
}

function diagram({ title, study: { reliability, hasEnsemble } }: Subject): Tile {
  const sides = sidesOf(hasEnsemble);
  const x = ({ confidence, count }: Bin) => 100 * (confidence / count);
  const y = ({ right, count }: Bin) => 100 * (right / count);
  const describe = ({ right, count }: Bin) =>
    `${counted(count, 'query', 'queries')}, ${points(right / count, 1)}% right`;
  const marks = reliability.map(({ bins, count }, who) => {
    const shown = bins.filter((bin) => bin.count >= Math.min(LEAST_QUERIES, count / 100));
    const { ink } = sides[who];
    return [line(shown, { x, y, stroke: ink }), dot(shown, { x, y, r: 'count', fill: ink, title: describe })];
  });
  const r = { domain: [0, reliability[0].count], range: [1.5, 11] };
  const keys = sides.map(({ label, ink }, who) => ({
    label: `${label}: error ${points(reliability[who].error, 1)} points`,
    ink,
  }));
  return [title, diagonalChart('Accuracy', 'Confidence', 0, { r, marks }), legend(keys)];
}
