import type { Comparison } from '@fewfold/core';
import { markdownTable as layOut } from 'markdown-table';
import { inert } from '../text.js';
import { type PaperRow, paperTable } from './paper-table.js';

/** A GitHub-flavoured table and its caption, for a README. */
export function markdownTable(comparison: Comparison): string {
  const { columns, groups, caption } = paperTable(comparison);
  const rows = [['Method', ...columns.map(escaped)], ...groups.flat().map(cellsOf)];
  return `${layOut(rows, { align: [null, ...columns.map(() => 'right')] })}\n\n${escaped(caption)}\n`;
}

function cellsOf({ label, isDetail, figures }: PaperRow): string[] {
  return [isDetail ? `*${label}*` : escaped(label), ...figures.map(({ text }) => text)];
}

function escaped(text: string): string {
  return inert(text).replace(/[\\`*_[\]<>|~&$]/g, '\\$&');
}
