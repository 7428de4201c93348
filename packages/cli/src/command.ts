// What every command shares. The library is imported only once one runs, so that --help is instant.
import { isDeepStrictEqual } from 'node:util';
import type * as Api from '@fewfold/app';
import { Command, InvalidArgumentError, type Option } from 'commander';
import { terminalReporter } from './terminal/reporter.js';

export const EXIT = { failure: 1, input: 2, gate: 3 } as const;

// Flags that several commands have, as arguments of `option`.
export const SCORER = [
  '--scorer <name>',
  'a scorer or an ensemble (default: the one that --save-as saved, or the only one, or auto)',
] as const;
export const UNLABELLED = [
  '--unlabelled <folder>',
  'a pile of photos, which join the examples under their predicted classes',
] as const;
export const FAST = [
  '--fast',
  'use the cheapest form of the encoder that is about as accurate on your photos',
] as const;

/** Where a flag that takes one value is given again, the last wins, and this says so. */
class WatchfulCommand extends Command {
  override addOption(option: Option): this {
    let earlier: string | undefined;
    // It listens first, while the flag still has its earlier value.
    this.on(`option:${option.name()}`, (value?: string) => {
      if (typeof value !== 'string' || option.variadic) return;
      if (
        earlier !== undefined &&
        earlier !== value &&
        !gathers(option, value, this.getOptionValue(option.attributeName()))
      )
        terminalReporter().warn(`${option.long} takes one value, so "${value}" replaces "${earlier}".`);
      earlier = value;
    });
    return super.addOption(option);
  }
}

/** Whether the flag adds a value to its earlier ones, which it does if they change the outcome. */
function gathers({ parseArg }: Option, value: string, earlier: unknown): boolean {
  try {
    return !isDeepStrictEqual(parseArg?.(value, earlier), parseArg?.(value, undefined));
  } catch {
    return true; // commander is about to refuse the value
  }
}

/** A command with the flags that all of them take. Those in `idle` have no effect on it, so its help hides them. */
export function command(name: string, description: string, idle: readonly string[] = []): Command {
  const made = new WatchfulCommand(name)
    .description(description)
    .optionsGroup('Common options:')
    .option('--config <file>', 'the configuration (default: ./adapters.json)')
    .option('--seed <n>', 'draws the test episodes (default: 0)', integer)
    .option('--fit-seed <n>', 'the random seed of plug-ins, weights and thresholds (default: 0)', integer)
    .option('--threads <n>', 'worker threads (default: the cores, 8 at most)', integer)
    .option('--device <name>', 'cpu, cuda or another ONNX Runtime provider (default: cpu)')
    .option('--cache-dir <folder>', 'where embeddings and fitted state are kept (default: ~/.cache/fewfold)')
    .option('--json', 'print one JSON document')
    .optionsGroup('Options:');
  for (const option of made.options) option.hideHelp(idle.includes(option.name()));
  return made;
}

/** Adds the flags of a command that reads the dataset. */
export function withData(command: Command): Command {
  return command
    .option('--data <path>', "a dataset to use in place of the configuration's")
    .option('--pattern <template>', 'take classes and groups from paths, as in "{label}/{group}/*"')
    .option('--max-per-class <n>', 'keep only the first images of each class', integer)
    .option('--skip-damaged', 'leave out damaged images instead of stopping');
}

/**
 * Calls the library with the flags, and prints the result as JSON or as the lines that `render` gives.
 * `conclude` may then set the exit status.
 */
export async function run<Flags extends object, Result>(
  flags: Flags & { readonly json?: boolean },
  call: (api: typeof Api, options: Flags & { readonly reporter: Api.Reporter }) => Promise<Result>,
  render: (result: Result) => readonly string[],
  conclude?: (result: Result) => void,
): Promise<void> {
  const { json, ...options } = flags;
  const api = await import('@fewfold/app');
  const result = await call(api, { ...(options as Flags), reporter: terminalReporter() });
  process.stdout.write(`${json ? JSON.stringify(result) : render(result).join('\n')}\n`);
  conclude?.(result);
}

export function integer(text: string): number {
  if (!/^\d+$/.test(text.trim())) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

export function integers(text: string): number[] {
  return text.split(',').map(integer);
}

export function decimal(text: string): number {
  if (text.trim() === '' || !Number.isFinite(Number(text)))
    throw new InvalidArgumentError('It must be a number.');
  return Number(text);
}

/** For a list that may be joined by commas, given several times, or both. */
export function names(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, text];
}
