import type { Comparison } from '@fewfold/core';
import { markup } from '../markup.js';
import { paperTable } from '../tables/paper-table.js';
import { path, type Section, table } from './parts.js';

/** The paper's table, for runs that belong side by side: those on targets, or those that are also pooled. */
export function overview(comparison: Comparison): Section | false {
  if (comparison.runs[0].target === undefined && !comparison.pooled) return false;
  const { columns, groups, caption } = paperTable(comparison);
  const rows = groups.flat().map(({ label, isDetail, figures, best }) => [
    isDetail ? markup`<small>${label}</small>` : label,
    ...figures.map((figure, column) => {
      const [value, halfWidth] = figure.split(' ± ');
      return [
        best.includes(column) ? markup`<b>${value}</b>` : value,
        halfWidth && markup` <small class="interval">± ${halfWidth}</small>`,
      ];
    }),
  ]);
  return {
    id: 'overview',
    title: 'Side by side',
    lead: caption,
    body: table(['Method', ...columns.map(path)], rows),
  };
}
