import type { Container } from 'inversify';
import type { TypeTable } from '../config/scorer-names.js';
import { InputError, unknownName } from '../errors.js';
import { ensembleOptions } from '../fusion/ensemble.js';
import { calibratedFusion, meanFusion } from '../fusion/fusion.js';
import type { FusionRule, Plugin, ScorerType } from '../plugin.js';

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

const SCORER_TYPE = Symbol('scorer type');
const FUSION_RULE = Symbol('fusion rule');

const corePlugin: Plugin = { name: 'fusion', fusions: { mean: meanFusion, calibrated: calibratedFusion } };

/** The root container: every scorer type and fusion rule, bound by name. Each `Scorers` is a child of it. */
export class Registry {
  readonly #types = new Map<string, Pick<ScorerType, 'role' | 'options' | 'variants'>>([
    ['ensemble', { role: 'baseline', options: ensembleOptions }],
  ]);
  readonly #fusions: string[] = [];

  private constructor(
    readonly root: Container,
    readonly child: () => Container,
  ) {}

  static async of(providers: readonly Provider[]): Promise<Registry> {
    const { Container } = await import('inversify');
    const root = new Container();
    const registry = new Registry(root, () => new Container({ parent: root }));
    for (const provider of [{ plugin: corePlugin, builtIn: true, fingerprint: '1' }, ...providers]) {
      registry.#register(provider);
    }
    return registry;
  }

  get types(): TypeTable {
    return this.#types;
  }

  scorerType(name: string): Provided<ScorerType> {
    return this.root.get(SCORER_TYPE, { name });
  }

  fusionRule(name: string): Provided<FusionRule> {
    if (!this.#fusions.includes(name)) throw new InputError(unknownName('fusion rule', name, this.#fusions));
    return this.root.get(FUSION_RULE, { name });
  }

  #register(provider: Provider): void {
    const { name: plugin, scorers = {}, fusions = {} } = provider.plugin;
    const refuse = (fault: string): never => {
      throw new InputError(`plug-in "${plugin}": ${fault}.`);
    };
    for (const [name, value] of Object.entries(scorers)) {
      if (this.#types.has(name)) refuse(`the scorer type "${name}" exists already; give it another name`);
      const fault = faultInType(value);
      if (fault) refuse(`the scorer type "${name}" ${fault}`);
      this.#types.set(name, value);
      this.root.bind(SCORER_TYPE).toConstantValue({ value, provider }).whenNamed(name);
    }
    for (const [name, value] of Object.entries(fusions)) {
      if (this.#fusions.includes(name))
        refuse(`the fusion rule "${name}" exists already; give it another name`);
      if (typeof value?.fuse !== 'function') refuse(`the fusion rule "${name}" needs a function "fuse"`);
      this.#fusions.push(name);
      this.root.bind(FUSION_RULE).toConstantValue({ value, provider }).whenNamed(name);
    }
  }
}

function faultInType(type: ScorerType): string | undefined {
  if (typeof type?.create !== 'function') return 'needs a function "create"';
  if (type.role !== 'baseline' && type.role !== 'plugin') return 'needs a "role" of "baseline" or "plugin"';
  if (typeof type.options !== 'object' || !type.options)
    return 'needs "options": a JSON Schema, or {} for none';
  const taken = ['type', 'role', 'probe', 'byShot'].find((key) => type.options.properties?.[key]);
  return taken && `has an option "${taken}", which is a key that fewfold reads itself`;
}
