export const COLUMNS = 100;

/** Names come from files, so control and direction characters are shown as escapes and never obeyed. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** Breaks a paragraph at spaces. Lines after the first get `indent`. */
export function wrap(text: string, columns = COLUMNS, indent = ''): string[] {
  const lines: string[] = [];
  const pieces = new RegExp(`[^ ]{1,${columns - indent.length}}`, 'gu');
  // A figure stays on one line with its interval.
  for (const word of printable(text).replaceAll(' ± ', '\0').match(pieces) ?? ['']) {
    const [line, next] = [lines.at(-1), word.replaceAll('\0', ' ± ')];
    if (line !== undefined && line.length + 1 + next.length <= columns) lines[lines.length - 1] += ` ${next}`;
    else lines.push(line === undefined ? next : indent + next);
  }
  return lines;
}

/** A paragraph under a heading. */
export function indented(text: string): string[] {
  return wrap(text, COLUMNS - 2, '  ').map((line) => `  ${line}`);
}

/** The blocks that are not empty, with a blank line between each two. */
export function paragraphs(blocks: readonly (readonly string[])[]): string[] {
  return blocks.filter(({ length }) => length > 0).flatMap((lines, i) => (i === 0 ? lines : ['', ...lines]));
}

/** A fraction in per cent, or in points. */
export function percent(fraction: number, digits = 2): string {
  return (100 * fraction).toFixed(digits).replace(/^-(?=[0.]+$)/, '');
}

export function signed(fraction: number): string {
  return percent(fraction).replace(/^(?!-)/, '+');
}

/** A figure with its interval, or nothing where there is no figure. */
export function within(fraction?: number | null, halfWidth?: number | null, format = percent): string {
  return typeof fraction === 'number' ? `${format(fraction)} ± ${percent(halfWidth ?? 0)}` : '';
}

export function count(number: number, noun: string, plural = `${noun}s`): string {
  return `${`${number}`.replace(/\B(?=(\d{3})+$)/g, ',')} ${number === 1 ? noun : plural}`;
}

/** "a, b, c and 4 more". */
export function listSome(names: readonly string[], most: number): string {
  return names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');
}

export function megabytes(bytes: number): string {
  return `${(bytes / 1e6).toFixed(1)} MB`;
}

/** A word of a command that the user may paste into a shell. */
export function quoted(word: string): string {
  return /^[\w./:@+-][\w./:@+,=-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The words that would give these options on the command line. */
export function flagsOf(options: object): string[] {
  return Object.entries(options).flatMap(([key, value]) =>
    value === undefined ? [] : [`--${key.replace(/[A-Z]/g, '-$&').toLowerCase()}`, `${value}`],
  );
}

export function nextLine(...words: string[]): string {
  return printable(`Next: fewfold ${words.map(quoted).join(' ')}`);
}
