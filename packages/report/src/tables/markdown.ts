import type { Comparison } from '@fewfold/core';
import { inert } from '../text.js';
import { paperTable } from './paper-table.js';

/** A GitHub-flavoured table and its caption, for a README. */
export function markdownTable(comparison: Comparison): string {
  const { columns, groups, caption } = paperTable(comparison);
  const header = ['Method', ...columns.map(escaped)];
  const rows = groups
    .flat()
    .map(({ label, isDetail, figures }) => [isDetail ? `*${label}*` : escaped(label), ...figures]);
  const widths = header.map((_, column) => Math.max(...[header, ...rows].map((row) => row[column].length)));
  const rule = widths.map((width, column) => (column === 0 ? '-' : ':').padStart(width, '-'));
  const lines = [header, rule, ...rows].map(([method, ...figures]) => {
    const cells = [method.padEnd(widths[0]), ...figures.map((cell, i) => cell.padStart(widths[i + 1]))];
    return `| ${cells.join(' | ')} |\n`;
  });
  return `${lines.join('')}\n${escaped(caption)}\n`;
}

function escaped(text: string): string {
  return inert(text).replace(/[\\`*_[\]<>|~&$]/g, '\\$&');
}
