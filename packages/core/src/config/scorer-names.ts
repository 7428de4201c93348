import { InputError, UnsupportedTaskError, unknownName } from '../errors.js';
import type { ScorerType } from '../plugin.js';
import { type Config, entryOf, optionsOf } from './config.js';
import { validateOptions } from './validate.js';

/** What a scorer's name stands for. */
export interface Recipe {
  readonly name: string;
  readonly type: string;
  readonly role: 'baseline' | 'plugin';
  /** Checked, with defaults. */
  readonly options: Readonly<Record<string, unknown>>;
  readonly modifiers: readonly string[];
}

export type TypeTable = ReadonlyMap<string, ScorerType>;

/** What the parts of a name are looked up in. */
export interface Catalogue {
  readonly types: TypeTable;
  readonly modifiers: ReadonlyMap<string, unknown>;
  /** The built-in names that come before a user's own. All others come after. */
  readonly reserved: readonly string[];
}

/**
 * A name is an entry of `scorers`, or `TYPE:ENCODER` for a type with its defaults. Either may be followed by
 * modifiers and by the variants of its type, as in `mine:tuned:flip`.
 */
export function recipeOf(name: string, config: Config, catalogue: Catalogue, shot?: number): Recipe {
  const { types, modifiers, reserved } = catalogue;
  let [first, ...suffixes] = name.split(':');
  let entry = entryOf(config.scorers, first);
  if (!entry && types.get(first)?.followsScorer && suffixes.length > 0) {
    // Modifiers and this type's variants are its own. The rest is the name of the other scorer, or of an encoder.
    const isOwn = (suffix: string, i: number) =>
      i > 0 && (modifiers.has(suffix) || entryOf(types.get(first)?.variants, suffix));
    const followed = suffixes.filter((suffix, i) => !isOwn(suffix, i)).join(':');
    const isEncoder = !entryOf(config.scorers, followed) && entryOf(config.encoders, followed);
    entry = { type: first, encoder: isEncoder ? followed : encoderOf(followed, config, catalogue, shot) };
    suffixes = suffixes.filter(isOwn);
  } else if (types.has(first) && suffixes.length > 0) {
    const [second] = suffixes;
    const fitsEntry = entry && (modifiers.has(second) || entryOf(types.get(entry.type)?.variants, second));
    const isEncoder =
      entryOf(config.encoders, second) && (!fitsEntry || entry?.type === first || reserved.includes(first));
    if (!entry || isEncoder) entry = { type: first, encoder: suffixes.shift() };
  }
  if (!entry) {
    const [encoder] = Object.keys(config.encoders ?? {});
    const isUsableType = encoder && types.get(first)?.options.required?.join() === 'encoder';
    const hint = isUsableType ? ` To run that type on an encoder, write "${first}:${encoder}".` : '';
    throw new InputError(unknownName('scorer', first, Object.keys(config.scorers ?? {})) + hint);
  }
  const where = `scorer "${name}"`;
  const type = types.get(entry.type);
  if (!type) {
    const fault = unknownName('type', entry.type, [...types.keys()]);
    throw new InputError(`${where}: ${fault} Other types come from "plugins".`);
  }
  const options = optionsOf(entry, shot);
  const applied = new Set<string>();
  for (const suffix of suffixes) {
    const variant =
      reserved.includes(suffix) && modifiers.has(suffix) ? undefined : entryOf(type.variants, suffix);
    if (variant) Object.assign(options, variant);
    else if (modifiers.has(suffix)) applied.add(suffix);
    else {
      const known = [...modifiers.keys(), ...Object.keys(type.variants ?? {})];
      throw new InputError(`${where}: ${unknownName('variant', suffix, known)}`);
    }
  }
  return {
    name,
    type: entry.type,
    role: entry.role ?? type.role,
    options: validateOptions(type.options, options, where),
    modifiers: [...applied],
  };
}

/** The encoder in a scorer's options. That of an ensemble is its baseline's. */
export function encoderOf(name: string, config: Config, catalogue: Catalogue, shot?: number): string {
  const visited = new Set([name]);
  for (const each of visited) {
    const { type, options } = recipeOf(each, config, catalogue, shot);
    if (typeof options.encoder === 'string') return options.encoder;
    const baseline = type === 'ensemble' && (options.members as string[])[0];
    // A baseline that follows this very ensemble would lead round in a circle.
    if (baseline && !catalogue.types.get(baseline.split(':')[0])?.followsScorer) visited.add(baseline);
  }
  throw new UnsupportedTaskError(
    `scorer "${name}" has no "encoder" to work from. If it is a whole-episode graph, export its encoder too.`,
  );
}

/** Checks the options of every scorer whose type is known, used or not, so that no misspelt key goes unseen. */
export function validateScorers(config: Config, types: TypeTable, where: string): void {
  for (const [name, entry] of Object.entries(config.scorers ?? {})) {
    const schema = types.get(entry.type)?.options;
    if (!schema) continue;
    for (const shot of [undefined, ...Object.keys(entry.byShot ?? {})]) {
      const place = shot === undefined ? '' : ` at ${shot} shots`;
      validateOptions(schema, optionsOf(entry, shot), `${where}, scorer "${name}"${place}`);
    }
  }
}
