import { type Accuracy, type ComparisonRun, decisive, memo } from '@fewfold/core';
import { dot, line, ruleX } from '@observablehq/plot';
import { type Content, markup } from '../markup.js';
import { points } from '../text.js';
import { chart, INK, legend, type Section, SIDES } from './parts.js';

/** Accuracy against shots: a plot for each target, way and baseline that was run at several shots. */
export function shots(runs: readonly ComparisonRun[]): Section | false {
  const plots = new Map<string, { alone: Point[]; fused: Point[] }>();
  for (const { target, way, shot, scorers, ensembles } of runs.toSorted((a, b) => a.shot - b.shot)) {
    const judged = decisive(ensembles);
    for (const [name, result] of Object.entries(scorers)) {
      const ensemble = judged.find(({ baseline }) => baseline === name);
      if (result.role === 'control' || (judged.length > 0 && result.role !== 'baseline')) continue;
      const title = [target ?? [], `${way}-way`, name].flat().join(', ');
      const { alone, fused } = memo(plots, title, () => ({ alone: [], fused: [] }));
      alone.push({ ...result, shot });
      if (ensemble) fused.push({ ...ensemble, shot });
    }
  }
  const shown = [...plots].filter(([, { alone }]) => alone.length > 1);
  if (shown.length === 0) return false;
  return {
    id: 'shots',
    title: 'Accuracy against shots',
    lead: 'What more support images bring. The ensemble is the one in the verdict, and the bars are 95% intervals over episodes.',
    body: markup`<div class="tiles">${shown.map(([title, { alone, fused }]) => figure(title, [alone, fused]))}</div>`,
  };
}

interface Point extends Accuracy {
  readonly shot: number;
}

/** `series` follows `SIDES`. */
function figure(title: string, series: readonly (readonly Point[])[]): Content {
  const at = (halfWidths: number) => (point: Point) =>
    100 * Math.max(0, Math.min(1, point.accuracy + halfWidths * point.ci95));
  const describe = ({ shot, accuracy, ci95 }: Point) =>
    `${shot}-shot: ${points(accuracy)} ± ${points(ci95)}%`;
  const plot = chart(`Accuracy against shots: ${title}`, {
    width: 360,
    height: 260,
    x: { type: 'log', ticks: series[0].map(({ shot }) => shot), tickFormat: 'd', inset: 12, label: 'Shots' },
    y: { grid: true, nice: true, ticks: 5, label: 'Accuracy, %' },
    marks: series.map((data, side) => [
      line(data, { x: 'shot', y: at(0), stroke: SIDES[side].ink }),
      ruleX(data, { x: 'shot', y1: at(-1), y2: at(1), stroke: SIDES[side].ink }),
      dot(data, { x: 'shot', y: at(0), fill: SIDES[side].ink, title: describe }),
    ]),
  });
  const keys = series[1].length > 0 ? SIDES : [{ label: 'Alone', ink: INK.baseline }];
  return markup`<figure><h4>${title}</h4>${plot}${legend(keys)}</figure>`;
}
