// What every command shares. The library is imported only once one runs, so that --help is instant.
import { isDeepStrictEqual } from 'node:util';
import type * as Api from '@fewfold/app';
import { Command, InvalidArgumentError, type Option } from 'commander';
import { terminalReporter } from './terminal/reporter.js';
import { flattened, type Lines } from './terminal/text.js';

export const EXIT = { failure: 1, input: 2, gate: 3 } as const;

// Flags that several commands have, as arguments of `option`.
export const PATTERN = [
  '--pattern <template>',
  'take classes and groups from paths, as in "{label}/{group}/*"',
] as const;
export const PLUGIN = ['--plugin <module>', 'a plug-in that the bundle needs', names] as const;

/** The flags that the library has other names for. */
const OPTION_NAMES: Record<string, string | undefined> = {
  plugin: 'pluginModules',
  set: 'options',
  displayName: 'displayNames',
};

export class Subcommand extends Command {
  /** Where a flag that takes one value is given again, the last wins, and this says so. */
  override addOption(option: Option): this {
    let earlier: string | undefined;
    // It listens first, while the flag still has its earlier value.
    this.on(`option:${option.name()}`, (value?: string) => {
      if (typeof value !== 'string') return;
      const isAnother = earlier !== undefined && earlier !== value;
      if (isAnother && !gathers(option, value, this.getOptionValue(option.attributeName())))
        terminalReporter().warn(`${option.long} takes one value, so "${value}" replaces "${earlier}".`);
      earlier = value;
    });
    return super.addOption(option);
  }

  /** Hides from the help those flags that have no effect on this command. */
  hides(...names: string[]): this {
    for (const option of this.options) if (names.includes(option.name())) option.hideHelp();
    return this;
  }

  /** Adds flags that several commands have. */
  with(flags: (command: this) => this): this {
    return flags(this);
  }

  /** Adds the flags of a command that reads the dataset. */
  withData(): this {
    return this.option('--data <path>', "a dataset to use in place of the configuration's")
      .option(...PATTERN)
      .option('--max-per-class <n>', 'keep only the first images of each class', integer)
      .option('--skip-damaged', 'leave out damaged images instead of stopping');
  }

  /**
   * Calls the library with the arguments and flags, each under its name. It prints the result as JSON, or else the
   * lines or the document that `render` gives. `conclude` may then set the exit status.
   */
  runs<Flags, Result>(
    call: (api: typeof Api, flags: Flags, json?: boolean) => Promise<Result>,
    render: (result: Result, flags: Flags, api: typeof Api) => Lines | string,
    conclude?: (result: Result) => void,
  ): this {
    return this.action(async () => {
      const { json, ...given } = this.opts();
      const flags = Object.fromEntries([
        ...Object.entries(given).map(([name, value]) => [OPTION_NAMES[name] ?? name, value]),
        ...this.registeredArguments.map((argument, i) => [argument.name(), this.processedArgs[i]]),
      ]);
      const api = await import('@fewfold/app');
      const result = await call(api, { ...flags, reporter: terminalReporter() }, json);
      const output = json ? JSON.stringify(result) : render(result, flags, api);
      const text = typeof output === 'string' ? output : flattened(output).join('\n');
      process.stdout.write(`${text}\n`);
      conclude?.(result);
    });
  }
}

/** A command with the flags that all of them take. */
export function command(name: string, description: string): Subcommand {
  return new Subcommand(name)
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
}

/** Whether the flag adds a value to its earlier ones, which it does if they change the outcome. */
function gathers({ parseArg }: Option, value: string, earlier: unknown): boolean {
  try {
    return !isDeepStrictEqual(parseArg?.(value, earlier), parseArg?.(value, undefined));
  } catch {
    return true; // commander is about to refuse the value
  }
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

/** Undefined for a text that is not JSON. */
export function asJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** For a list that may be joined by commas, given several times, or both. */
export function names(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, text];
}
