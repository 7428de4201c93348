import { type Comparison, InputError } from '@fewfold/core';
import { inert } from '../text.js';
import { type PaperRow, paperTable } from './paper-table.js';

/** A `table` with its caption, for a paper. The best accuracy of each task is bold. It needs the booktabs package. */
export function latexTable(
  comparison: Comparison,
  { label = 'tab:fewfold' }: { readonly label?: string } = {},
): string {
  checkLatexLabel(label);
  const { tasks, measures, groups, caption } = paperTable(comparison);
  const span = measures.length;
  const line = (cells: readonly string[]): string => `    ${cells.join(' & ')} \\\\`;
  const row = ({ method, figures, best }: PaperRow): string => {
    const bold = (figure: string, i: number) =>
      best.includes(i) ? figure.replace(/^\S+/, '\\mathbf{$&}') : figure;
    return line([
      escaped(method),
      ...figures.map(bold).map((figure) => figure && `$${figure.replace('±', '\\pm')}$`),
    ]);
  };
  return [
    '% Needs \\usepackage{booktabs}',
    '\\begin{table}[t]',
    '  \\centering',
    '  \\small',
    `  \\caption{${escaped(caption)}}`,
    `  \\label{${label}}`,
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
