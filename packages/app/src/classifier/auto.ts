// The candidates of `auto`, which is the scorer that does best on folds of the support set.
import { fingerprintOf, InputError, type Registry, type Scorers } from '@fewfold/core';

export const AUTO = 'auto';

/** Whether a name is `auto`, or `auto` with modifiers, which go to each candidate. */
export function isAuto(name: string, { registry }: Scorers): boolean {
  return name === AUTO || (name.startsWith(`${AUTO}:`) && !registry.types.has(AUTO));
}

/** The scorer itself, or the first that `auto` tries. */
export function preferredOf(name: string, scorers: Scorers): string {
  return isAuto(name, scorers) ? candidatesOf(name, scorers)[0] : name;
}

/** The types that `auto` tries, the preferred one first. */
export function autoTypes({ types }: Registry): { type: string; rank: number; variant?: string }[] {
  return [...types]
    .flatMap(([type, { auto }]) => (auto ? { type, ...auto } : []))
    .sort((a, b) => a.rank - b.rank);
}

/** In the order of preference. Where an entry of the configuration equals a type's candidate, the entry's name wins. */
export function candidatesOf(name: string, scorers: Scorers): string[] {
  const { encoders = {}, scorers: entries = {} } = scorers.host.config;
  const usable = Object.keys(encoders).filter((encoder) => !encoders[encoder].batchStatistics);
  const ranked = autoTypes(scorers.registry).flatMap(({ type, rank, variant }) =>
    usable.map((encoder) => ({ rank, name: [type, encoder].concat(variant ?? []).join(':') })),
  );
  ranked.push(...Object.keys(entries).map((entry) => ({ rank: 0, name: entry })));
  const byRecipe = new Map<string, string>();
  for (const each of ranked.sort((a, b) => a.rank - b.rank)) {
    const { name: full, type, options, modifiers } = scorers.recipe(each.name + name.slice(AUTO.length));
    byRecipe.set(fingerprintOf([type, Object.entries(options).sort(), modifiers]), full);
  }
  if (byRecipe.size > 0) return [...byRecipe.values()];
  throw new InputError(
    'the configuration has no encoder and no scorer. Make one with "fewfold init PHOTOS".',
  );
}
