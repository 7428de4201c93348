import { memo } from './memo.js';

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, Key>(items: readonly T[], keyOf: (item: T, index: number) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const [i, item] of items.entries()) memo(groups, keyOf(item, i), () => []).push(item);
  return groups;
}
