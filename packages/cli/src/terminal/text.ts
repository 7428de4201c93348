export const COLUMNS = 100;

/** Undefined where a table's row has nothing for a column. */
export type Cell = string | undefined;

/** Lines in order, however they are nested. What is false or undefined is left out. */
export type Lines = readonly (string | false | undefined | Lines)[];

/** Names come from files, so control and direction characters are shown as escapes and never obeyed. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** The lines as they are printed. */
export function flattened(lines: Lines[number]): string[] {
  if (typeof lines === 'string') return [printable(lines)];
  return lines ? lines.flatMap(flattened) : [];
}

/** Breaks a paragraph at spaces, or each of several. Lines after its first get `indent`. */
export function wrap(text: string | Lines, columns = COLUMNS, indent = ''): string[] {
  if (typeof text !== 'string') return flattened(text).flatMap((each) => wrap(each, columns, indent));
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
export function paragraphs(blocks: Lines): Lines {
  const filled = blocks.map(flattened).filter(({ length }) => length > 0);
  return filled.map((lines, i) => [i > 0 && '', lines]);
}

/** The parts that there are, with a separator between each two. */
export function joined(parts: readonly unknown[], separator = ', '): string {
  return parts.filter(Boolean).join(separator);
}

/** A fraction in per cent, or in points. */
export function percent(fraction: number, digits = 2): string {
  return (100 * fraction).toFixed(digits).replace(/^-(?=[0.]+$)/, '');
}

export function signed(fraction: number): string {
  return percent(fraction).replace(/^(?!-)/, '+');
}

/** A figure with its interval, or nothing where there is no figure. */
export function within(fraction?: number | null, halfWidth?: number | null, format = percent): Cell {
  return typeof fraction === 'number' ? `${format(fraction)} ± ${percent(halfWidth ?? 0)}` : undefined;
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

/** The words that would give these options on the command line. A list repeats its flag. */
export function flagsOf(options: object): string[] {
  return Object.entries(options).flatMap(([key, values = []]) => {
    const flag = `--${key.replace(/[A-Z]/g, '-$&').toLowerCase()}`;
    return [values].flat().flatMap((value) => [flag, `${value}`]);
  });
}

export function nextLine(...words: string[]): string {
  return `Next: fewfold ${words.map(quoted).join(' ')}`;
}
