import { type Cell, COLUMNS, printable, wrap } from './text.js';

/**
 * Lays out rows under a header, without the columns in which no row has a cell. `align` has an `l` for each column
 * that is aligned left. When the table is too wide, the widest of those wrap.
 */
export function table(header: readonly string[], rows: readonly Cell[][], align = 'l'): string[] {
  const columns = header.flatMap((title, i) => {
    if (rows.every((row) => row[i] === undefined)) return [];
    const cells = [title, ...rows.map((row) => row[i] ?? '')].map(printable);
    return {
      cells,
      width: cells.reduce((most, { length }) => Math.max(most, length), 0),
      isLeft: align[i] === 'l',
    };
  });
  if (columns.length === 0) return [];
  while (columns.reduce((sum, { width }) => sum + width + 2, -2) > COLUMNS) {
    const [widest] = columns.filter(({ isLeft }) => isLeft).sort((a, b) => b.width - a.width);
    if (!(widest?.width > 12)) break;
    widest.width--;
  }
  const linesOf = (row: number): string[] => {
    const wrapped = columns.map(({ cells, width }) =>
      cells[row].length > width ? wrap(cells[row], width, '  ') : [cells[row]],
    );
    return Array.from({ length: Math.max(...wrapped.map(({ length }) => length)) }, (_, line) =>
      columns
        .map(({ width, isLeft }, i) => (wrapped[i][line] ?? '')[isLeft ? 'padEnd' : 'padStart'](width))
        .join('  ')
        .trimEnd(),
    );
  };
  const rule = columns.map(({ width }) => '─'.repeat(width)).join('  ');
  return [...linesOf(0), rule, ...rows.flatMap((_, row) => linesOf(row + 1))];
}
