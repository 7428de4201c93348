import type { Comparison } from '@fewfold/core';
import { inert } from '../text.js';
import { type PaperRow, paperTable } from './paper-table.js';

/** A `table` with its caption, for a paper. It needs the booktabs package. */
export function latexTable(comparison: Comparison): string {
  const { tasks, measures, groups, caption } = paperTable(comparison);
  const span = measures.length;
  const line = (cells: readonly string[]): string => `    ${cells.join(' & ')} \\\\`;
  const row = ({ method, figures }: PaperRow): string =>
    line([escaped(method), ...figures.map((figure) => figure && `$${figure.replace('±', '\\pm')}$`)]);
  return [
    '% Needs \\usepackage{booktabs}',
    '\\begin{table}[t]',
    '  \\centering',
    '  \\small',
    `  \\caption{${escaped(caption)}}`,
    '  \\smallskip',
    `  \\begin{tabular}{l${'r'.repeat(tasks.length * span)}}`,
    '    \\toprule',
    line(['', ...tasks.map((task) => `\\multicolumn{${span}}{c}{${task}}`)]),
    `    ${tasks.map((_, i) => `\\cmidrule(lr){${2 + i * span}-${1 + (i + 1) * span}}`).join(' ')}`,
    line(['Method', ...tasks.flatMap(() => measures)]),
    ...groups.flatMap((rows) => ['    \\midrule', ...rows.map(row)]),
    '    \\bottomrule',
    '  \\end{tabular}',
    '\\end{table}\n',
  ].join('\n');
}

const COMMANDS: Readonly<Record<string, string>> = {
  '\\': '\\textbackslash{}',
  '~': '\\textasciitilde{}',
  '^': '\\textasciicircum{}',
  '<': '\\textless{}',
  '>': '\\textgreater{}',
  '|': '\\textbar{}',
  '±': '$\\pm$',
  // At the start of a row, these two would be read as arguments of the line break before it.
  '[': '{[}',
  '*': '{*}',
};

function escaped(text: string): string {
  return inert(text).replace(/[\\~^<>|±[*{}$&#%_]/g, (character) => COMMANDS[character] ?? `\\${character}`);
}
