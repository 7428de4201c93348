import { type Accuracy, type ComparisonRun, decisive, memo } from '@fewfold/core';
import { dot, line, ruleX } from '@observablehq/plot';
import type { Content } from '../markup.js';
import { points } from '../text.js';
import { chart } from './charts.js';
import { lead, legend, sidesOf, type Tile, tiles } from './parts.js';

type Point = Accuracy & { readonly shot: number };
type Series = [alone: Point[], fused: Point[]];

/** Accuracy against shots: a plot for each target, way and baseline that was run at several shots. */
export function shots(runs: readonly ComparisonRun[]): Content {
  const plots = new Map<string, Series>();
  for (const { target, way, shot, scorers, ensembles } of runs.toSorted((a, b) => a.shot - b.shot)) {
    const judged = decisive(ensembles);
    for (const [name, result] of Object.entries(scorers)) {
      const ensemble = judged.find(({ baseline }) => baseline === name);
      if (result.role === 'control' || (judged.length > 0 && result.role !== 'baseline')) continue;
      const title = [target ?? [], `${way}-way`, name].flat().join(', ');
      const [alone, fused] = memo(plots, title, (): Series => [[], []]);
      alone.push({ ...result, shot });
      if (ensemble) fused.push({ ...ensemble, shot });
    }
  }
  const figures = [...plots].filter(([, [alone]]) => alone.length > 1).map(figure);
  if (figures.length === 0) return false;
  return [
    lead`What more support images bring. The ensemble is the one in the verdict, and the bars are 95%
      intervals over episodes.`,
    tiles(figures),
  ];
}

function figure([title, series]: [string, Series]): Tile {
  const sides = sidesOf(series[1].length > 0);
  const at = (halfWidths: number) => (point: Point) =>
    100 * Math.max(0, Math.min(1, point.accuracy + halfWidths * point.ci95));
  const describe = ({ shot, accuracy, ci95 }: Point) =>
    `${shot}-shot: ${points(accuracy)} ± ${points(ci95)}%`;
  const plot = chart(`Accuracy against shots: ${title}`, {
    height: 260,
    x: { type: 'log', ticks: series[0].map(({ shot }) => shot), tickFormat: 'd', inset: 12, label: 'Shots' },
    y: { grid: true, nice: true, ticks: 5, label: 'Accuracy, %' },
    marks: sides.map(({ ink }, who) => [
      line(series[who], { x: 'shot', y: at(0), stroke: ink }),
      ruleX(series[who], { x: 'shot', y1: at(-1), y2: at(1), stroke: ink }),
      dot(series[who], { x: 'shot', y: at(0), fill: ink, title: describe }),
    ]),
  });
  return [title, plot, legend(sides)];
}
