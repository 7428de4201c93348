// Observable Plot, drawn on the server.
import { gridX, line, type Markish, type PlotOptions, plot } from '@observablehq/plot';
import { parseHTML } from 'linkedom';
import { Markup } from '../markup.js';
import { INK } from './parts.js';

const { document } = parseHTML('<html></html>');

/** A plot as inline SVG, by default of the size of a tile. `description` is what a screen reader says in its place. */
export function chart(description: string, options: PlotOptions): Markup {
  const size = { width: 360, height: 320 };
  const margins = options.y?.label ? { marginBottom: 38, marginLeft: 46 } : {};
  const [x, y] = [options.x, options.y].map(
    (axis) => ({ labelAnchor: 'center', labelArrow: false, ...axis }) as const,
  );
  const svg = plot({ ...size, ...margins, ...options, x, y, document, className: 'plot' });
  svg.querySelector('style')?.remove();
  svg.setAttribute('role', 'img');
  svg.setAttribute('aria-label', description);
  // A hundredth of a pixel is precise enough, and halves the size. Text between tags is left alone.
  const tidy = (tag: string): string => tag.replace(/(\.\d\d)\d{4,}/g, '$1');
  return new Markup(svg.outerHTML.replace(/<[^>]+>/g, tidy));
}

/** One percentage against another, from `least` to 100, over the diagonal on which they are equal. */
export function diagonalChart(y: string, x: string, least: number, options: PlotOptions): Markup {
  const axis = { domain: [least, 100], grid: true, ticks: 5 };
  const stroke = { stroke: INK.baseline, strokeWidth: 1, strokeDasharray: '3 3' };
  return chart(`${y} against ${x.toLowerCase()}`, {
    ...options,
    x: { ...axis, label: `${x}, %` },
    y: { ...axis, label: `${y}, %` },
    marks: [line(axis.domain, { x: Number, y: Number, ...stroke }), options.marks],
  });
}

/** Plots of one line each, which stand above one another, and the axis that goes below them. */
export function strips(width: number, height: number, domain: readonly number[]) {
  const frame = { width, height, marginLeft: 14, marginRight: 14 };
  const x = { domain, nice: 6, ticks: 6 };
  return {
    strip: (description: string, marks: Markish[]) =>
      chart(description, {
        ...frame,
        x: { ...x, axis: null },
        y: { axis: null, domain: [-1, 1] },
        marks: [gridX({ ticks: x.ticks }), marks],
      }),
    axis: (label: string) =>
      chart(label, { ...frame, height: 38, marginTop: 0, marginBottom: 37, x: { ...x, label } }),
  };
}
