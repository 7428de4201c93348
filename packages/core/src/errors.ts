import { closestMatch } from 'leven';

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
  const lowered = known.map((each) => each.toLowerCase());
  const maxDistance = Math.max(2, Math.floor(name.length / 3));
  const nearest = closestMatch(name.toLowerCase(), lowered, { maxDistance });
  const guess = nearest === undefined ? '' : ` Did you mean "${known[lowered.indexOf(nearest)]}"?`;
  const list = known.length === 0 ? 'There are none.' : `Known: ${listSome(known, 20)}.`;
  return `unknown ${what} "${name}".${guess} ${list}`;
}

/** "a, b, and c", each once. */
export function listed(items: readonly string[]): string {
  return new Intl.ListFormat('en').format(new Set(items));
}

/** "a, b, c and 4 more". */
export function listSome(items: readonly string[], most: number): string {
  const shown = items.slice(0, most).join(', ');
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}
