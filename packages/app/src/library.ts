// What `fewfold` exports. Messages speak of flags, so here an error also says what each is called in a program.
import { InputError } from '@fewfold/core';
import * as commands from './index.js';

export * from './index.js';

/** A flag, unless it is within quotation marks, as in a whole command, or is part of a file's name. */
const FLAG = /"[^"]*"|(?<!\S)--([a-z][a-z-]*)(?![\w-]|[./]\w)/g;
const RENAMED = new Map([
  ['plugin', 'pluginModules'],
  ['set', 'options'],
  ['display-name', 'displayNames'],
]);

function nameOptions(error: unknown): never {
  if (!(error instanceof InputError)) throw error;
  const flags = new Set([...error.message.matchAll(FLAG)].flatMap(([, flag]) => flag ?? []));
  const names = [...flags].map((flag) => {
    const option = RENAMED.get(flag) ?? flag.replace(/-(.)/g, (_, letter) => letter.toUpperCase());
    return `--${flag} is the option "${option}"`;
  });
  if (names.length > 0) error.message += ` In the library, ${names.join(', and ')}.`;
  throw error;
}

const named = Object.fromEntries(
  Object.entries<unknown>(commands).map(([name, command]) => [
    name,
    (...args: unknown[]) => (command as (...args: unknown[]) => Promise<unknown>)(...args).catch(nameOptions),
  ]),
) as unknown as typeof commands;

export const { add, audit, bundle, cache, check, checkScorer, compare, embed, evaluate, explain } = named;
export const { exportBundle, init, label, loadBundle, predict, pretrain, score, serve, tabular } = named;
export { exportBundle as export };
