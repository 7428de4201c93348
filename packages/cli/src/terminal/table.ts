import { COLUMNS, printable, wrap } from './text.js';

/**
 * Lays out rows under a header. `align` has an `l` or an `r` for each column. When the table is too wide, the
 * widest left-aligned columns wrap.
 */
export function table(
  header: readonly string[],
  rows: readonly (readonly string[])[],
  align: string,
): string[] {
  const cells = [header, ...rows].map((row) => header.map((_, column) => printable(row[column] ?? '')));
  const widths = header.map((_, column) =>
    cells.reduce((most, row) => Math.max(most, row[column].length), 0),
  );
  while (widths.reduce((sum, width) => sum + width + 2, -2) > COLUMNS) {
    const widest = Math.max(...widths.filter((_, column) => align[column] === 'l'));
    if (widest <= 12) break;
    widths[widths.findIndex((width, column) => width === widest && align[column] === 'l')]--;
  }
  const linesOf = (row: readonly string[]): string[] => {
    const wrapped = row.map((cell, column) =>
      cell.length > widths[column] ? wrap(cell, widths[column], '  ') : [cell],
    );
    return Array.from({ length: Math.max(...wrapped.map(({ length }) => length)) }, (_, line) =>
      wrapped
        .map((lines, column) =>
          (lines[line] ?? '')[align[column] === 'r' ? 'padStart' : 'padEnd'](widths[column]),
        )
        .join('  ')
        .trimEnd(),
    );
  };
  const [head, ...body] = cells;
  return [...linesOf(head), widths.map((width) => '─'.repeat(width)).join('  '), ...body.flatMap(linesOf)];
}
