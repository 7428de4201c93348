import { hostKeys } from '../config/config-schema.js';
import type { Catalogue } from '../config/scorer-names.js';
import { InputError, unknownName } from '../errors.js';
import { meanFusion } from '../fusion/fusion.js';
import type { FusionRule, Modifier, Plugin, ScorerType } from '../plugin.js';
import { flip } from './flip.js';
import type { PinnedFit } from './host.js';

/** A plug-in, and where it came from. */
export interface Provider {
  readonly plugin: Plugin;
  readonly builtIn: boolean;
  /** Changes with the plug-in's code, so that its fitted state is not reused. */
  readonly fingerprint: string;
}

export interface Provided<T> {
  readonly value: T;
  readonly provider: Provider;
}

/** The type whose models the ensembler makes. */
export const ENSEMBLE = 'ensemble';

export interface EnsembleOptions {
  readonly members: readonly string[];
  readonly fusion?: string;
  readonly fit?: PinnedFit;
}

const atLeast = (minimum: number) => ({ type: 'integer', minimum });

const ensemble: ScorerType<EnsembleOptions> = {
  role: 'baseline',
  options: {
    required: ['members'],
    properties: {
      members: {
        type: 'array',
        items: { type: 'string' },
        minItems: 1,
        description: 'The scorers to fuse, the baseline first.',
      },
      fusion: {
        type: 'string',
        description: 'A fusion rule. Default: calibrated where there is a val split, else mean.',
      },
      fit: {
        type: 'object',
        description: 'What it and its members are fitted for. Default: the task at hand.',
        required: ['way', 'shot', 'query'],
        additionalProperties: false,
        properties: {
          way: atLeast(2),
          shot: atLeast(1),
          query: atLeast(0),
          dirichlet: { type: 'number', exclusiveMinimum: 0 },
          validationEpisodes: atLeast(1),
          fitSeed: atLeast(0),
          maxPerClass: atLeast(1),
        },
      },
    },
  },
  create() {
    throw new Error('only the ensembler makes an ensemble');
  },
};

const core: Provider = {
  plugin: {
    name: 'core',
    scorers: { [ENSEMBLE]: ensemble },
    fusions: { mean: meanFusion },
    modifiers: { flip },
  },
  builtIn: true,
  fingerprint: '1',
};

/** Every scorer type, fusion rule and modifier, by name. */
export class Registry implements Catalogue {
  readonly types = new Map<string, ScorerType>();
  readonly modifiers = new Map<string, Provided<Modifier>>();
  readonly #types = new Map<string, Provided<ScorerType>>();
  readonly #fusions = new Map<string, Provided<FusionRule>>();

  /** A built-in name that is not `reserved` gives way to a user's own, which may be older than ours. */
  constructor(
    providers: readonly Provider[],
    readonly reserved: readonly string[],
  ) {
    for (const provider of [core, ...providers]) this.#register(provider);
  }

  scorerType(name: string): Provided<ScorerType> {
    return lookUp(this.#types, 'type', name);
  }

  fusionRule(name: string): Provided<FusionRule> {
    return lookUp(this.#fusions, 'fusion rule', name);
  }

  modifier(name: string): Provided<Modifier> {
    return lookUp(this.modifiers, 'modifier', name);
  }

  /** The names of the types that declare something, in the order of their plug-ins. */
  typesWith(trait: keyof ScorerType): string[] {
    return [...this.types].filter(([, type]) => type[trait]).map(([name]) => name);
  }

  /** The name of the baseline for an encoder that has none of its own. */
  standInFor(encoder: string): string {
    return `${this.typesWith('standsIn')[0]}:${encoder}`;
  }

  #register(provider: Provider): void {
    const { name: plugin, scorers = {}, fusions = {}, modifiers = {} } = provider.plugin;
    const claim = <T>(
      table: Map<string, Provided<T>>,
      what: string,
      name: string,
      value: T,
      fault?: string,
    ) => {
      const holder = table.get(name)?.provider;
      const isTaken = holder && (!holder.builtIn || this.reserved.includes(name));
      const refusal = isTaken ? 'exists already; give it another name' : fault;
      if (refusal) throw new InputError(`plug-in "${plugin}": the ${what} "${name}" ${refusal}.`);
      table.set(name, { value, provider });
    };
    for (const [name, type] of Object.entries(scorers)) {
      claim(this.#types, 'scorer type', name, type, faultInType(type));
      this.types.set(name, type);
    }
    for (const [name, rule] of Object.entries(fusions)) {
      const fault = typeof rule?.fuse === 'function' ? undefined : 'needs a function "fuse"';
      claim(this.#fusions, 'fusion rule', name, rule, fault);
    }
    for (const [name, modifier] of Object.entries(modifiers)) {
      const fault = typeof modifier === 'function' ? undefined : 'must be a function';
      claim(this.modifiers, 'modifier', name, modifier, fault);
    }
  }
}

function lookUp<T>(table: ReadonlyMap<string, T>, what: string, name: string): T {
  const found = table.get(name);
  if (found) return found;
  throw new InputError(unknownName(what, name, [...table.keys()]));
}

function faultInType(type: ScorerType): string | undefined {
  if (typeof type?.create !== 'function') return 'needs a function "create"';
  if (type.role !== 'baseline' && type.role !== 'plugin') return 'needs a "role" of "baseline" or "plugin"';
  if (typeof type.options !== 'object' || !type.options)
    return 'needs "options": a JSON Schema, or {} for none';
  const taken = Object.keys(hostKeys).find((key) => type.options.properties?.[key]);
  return taken && `has an option "${taken}", which is a key that fewfold reads itself`;
}
