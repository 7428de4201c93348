/**
 * One line of CSV (RFC 4180), with its line feed. Text that a spreadsheet would run as a formula gets a leading
 * apostrophe, since class and file names come from other people's folders. Numbers stay numbers.
 */
export function csvLine(cells: readonly (string | number)[]): string {
  return `${cells.map((cell) => (typeof cell === 'number' ? cell : textCell(cell))).join(',')}\n`;
}

/** A cell's text without the apostrophes that `csvLine` adds, so that a class such as "+ve" is read as it was written. */
export function withoutEscapes(cell: string): string {
  return cell.replace(/(?<=^|[;\t\r\n])'(?=[\s"']*[=+\-@])/g, '');
}

function textCell(text: string): string {
  // Where the list separator is a semicolon or a tab, a spreadsheet starts a new cell there, quotes or not.
  const inert = text.replace(/(?<=^|[;\t\r\n])(?=[\s"]*[=+\-@])/g, "'");
  return /[",;\t\r\n]|^\s|\s$/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}
