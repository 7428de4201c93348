/** Something the user can mend. The message says what is wrong, where, and how to mend it. */
export class InputError extends Error {
  override readonly name: string = 'InputError';
}

/** A scorer is sound but cannot run this task: it needs a split that is missing, or another way or shot. */
export class UnsupportedTaskError extends InputError {
  override readonly name: string = 'UnsupportedTaskError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** For work that can be done without, whatever goes wrong with it. */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** Lets `reword` add to the message of an `InputError`, such as where it arose. */
export function reworded<T>(work: () => T, reword: (message: string) => string): T {
  try {
    return work();
  } catch (cause) {
    throw cause instanceof InputError ? new InputError(reword(cause.message), { cause }) : cause;
  }
}

/** Answers an unknown name with the nearest known one, or else with all of them. */
export function unknownName(what: string, name: string, known: readonly string[]): string {
  const nearest = nearestName(name, known);
  const guess = nearest === undefined ? '' : ` Did you mean "${nearest}"?`;
  const list = known.length === 0 ? 'There are none.' : `Known: ${listSome(known, 20)}.`;
  return `unknown ${what} "${name}".${guess} ${list}`;
}

/** "a, b, c and 4 more". */
export function listSome(items: readonly string[], most: number): string {
  const shown = items.slice(0, most).join(', ');
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

function nearestName(name: string, known: readonly string[]): string | undefined {
  let nearest: string | undefined;
  let limit = Math.max(2, Math.floor(name.length / 3)) + 1;
  for (const candidate of known) {
    const distance = editDistance(name.toLowerCase(), candidate.toLowerCase());
    if (distance < limit) [nearest, limit] = [candidate, distance];
  }
  return nearest;
}

function editDistance(a: string, b: string): number {
  let previous = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1));
    }
    previous = row;
  }
  return previous[b.length];
}
