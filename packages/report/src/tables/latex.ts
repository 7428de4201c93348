import { type Comparison, InputError } from '@fewfold/core';
import { inert } from '../text.js';
import { type PaperFigure, type PaperRow, paperTable } from './paper-table.js';

/** A `table` with its caption, for a paper. The best accuracy of each task is bold. It needs the booktabs package. */
export function latexTable(
  comparison: Comparison,
  { label = 'tab:fewfold' }: { readonly label?: string } = {},
): string {
  checkLatexLabel(label);
  const { headings, subheadings, columns, groups, caption } = paperTable(comparison);
  const span = subheadings.length;
  const line = (cells: readonly string[]): string => `    ${cells.join(' & ')} \\\\`;
  const row = ({ label, isDetail, figures }: PaperRow): string =>
    line([isDetail ? `\\quad\\emph{${label}}` : escaped(label), ...figures.map(formula)]);
  const tabular = [
    `  \\begin{tabular}{l${'r'.repeat(columns.length)}}`,
    '    \\toprule',
    line(['', ...headings.map((heading) => `\\multicolumn{${span}}{c}{${escaped(heading)}}`)]),
    `    ${headings.map((_, i) => `\\cmidrule(lr){${2 + i * span}-${1 + (i + 1) * span}}`).join(' ')}`,
    line(['Method', ...headings.flatMap(() => subheadings)]),
    ...groups.flatMap((rows) => ['    \\midrule', ...rows.map(row)]),
    '    \\bottomrule',
    '  \\end{tabular}',
  ];
  const isWide = comparison.runs[0]?.target !== undefined || columns.length > 4;
  const hint = isWide ? '. With \\usepackage{graphicx}, it shrinks to fit the line.' : '';
  return [
    `% Needs \\usepackage{booktabs}${hint}`,
    '\\begin{table}[t]',
    '  \\centering',
    '  \\small',
    `  \\caption{${escaped(caption)}}`,
    `  \\label{${label}}`,
    '  \\smallskip',
    ...(isWide ? [...SHRINK, `${tabular.join('\n')}}`] : tabular),
    '\\end{table}\n',
  ].join('\n');
}

function formula({ text, isBest }: PaperFigure): string {
  const marked = isBest ? text.replace(/^\S+/, '\\mathbf{$&}') : text;
  return marked && `$${marked.replace('±', '\\pm')}$`;
}

/** Opens a box that is never wider than the line. Without graphicx it does nothing. */
const SHRINK = [
  '  \\providecommand{\\resizebox}[3]{#3}',
  '  \\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%',
];

export function checkLatexLabel(label: string): void {
  if (/^[\w:.-]+$/.test(label)) return;
  throw new InputError(`a LaTeX label may hold only letters, digits and ":._-", unlike "${label}".`);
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
