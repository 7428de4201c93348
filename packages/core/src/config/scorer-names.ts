import { InputError, unknownName } from '../errors.js';
import type { OptionsSchema, ScorerType } from '../plugin.js';
import { type Config, entryOf, optionsOf } from './config.js';
import { validateOptions } from './validate.js';

/** What a scorer's name stands for. */
export interface Recipe {
  readonly name: string;
  readonly type: string;
  readonly role: 'baseline' | 'plugin';
  /** Checked, with defaults. */
  readonly options: Readonly<Record<string, unknown>>;
  /** Whether its encoders average over mirror images. */
  readonly flip: boolean;
}

export type TypeTable = ReadonlyMap<string, Pick<ScorerType, 'role' | 'options' | 'variants'>>;

/**
 * A name is an entry of `scorers`, or `TYPE:ENCODER` for a type with its defaults, as in `centroid:resnet18`.
 * Either may be followed by `:flip` and by the variants of its type, as in `simforest:tuned:flip`.
 */
export function recipeOf(name: string, config: Config, types: TypeTable, shot?: number): Recipe {
  const [first, ...suffixes] = name.split(':');
  let entry = entryOf(config.scorers, first);
  if (types.has(first) && suffixes.length > 0 && (!entry || entryOf(config.encoders, suffixes[0]))) {
    entry = { type: first, encoder: suffixes.shift() };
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
  for (const suffix of suffixes.filter((each) => each !== 'flip')) {
    const variant = entryOf(type.variants, suffix);
    const known = ['flip', ...Object.keys(type.variants ?? {})];
    if (!variant) throw new InputError(`${where}: ${unknownName('variant', suffix, known)}`);
    Object.assign(options, variant);
  }
  return {
    name,
    type: entry.type,
    role: entry.role ?? type.role,
    options: validateOptions(type.options, options, where),
    flip: suffixes.includes('flip'),
  };
}

/** Checks the options of every scorer whose type is known, used or not, so that no misspelt key goes unseen. */
export function validateScorers(config: Config, types: TypeTable, where: string): void {
  for (const [name, entry] of Object.entries(config.scorers ?? {})) {
    const schema: OptionsSchema | undefined = types.get(entry.type)?.options;
    if (!schema) continue;
    for (const shot of [undefined, ...Object.keys(entry.byShot ?? {})]) {
      const place = shot === undefined ? '' : ` at ${shot} shots`;
      validateOptions(schema, optionsOf(entry, shot), `${where}, scorer "${name}"${place}`);
    }
  }
}
