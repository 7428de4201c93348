import type { Container } from 'inversify';
import type { Config } from '../config/config.js';
import { type Recipe, recipeOf } from '../config/scorer-names.js';
import type { Encoder, Reporter, ScorerContext } from '../context.js';
import type { ImageRef, ScoringModel, TaskShape } from '../contracts.js';
import { InputError, UnsupportedTaskError } from '../errors.js';
import { type EnsembleOptions, ensemble, type Fusion } from '../fusion/ensemble.js';
import { FusionFitter } from '../fusion/fusion-fitter.js';
import { createRandom } from '../numeric/random.js';
import { type FittedState, type Input, Trace } from './fitted-state.js';
import { blaming, guard, refusal, type Suspect } from './guard.js';
import type { Provider, Registry } from './registry.js';
import type { Fingerprinted, Resources } from './resources.js';

/** What scorers are built from. */
export interface Host {
  readonly config: Config;
  /** Where given, these stand for their names, and the configuration is not consulted. A bundle has them. */
  readonly recipes?: readonly Recipe[];
  readonly registry: Registry;
  readonly resources: Resources;
  readonly fitted: FittedState;
  readonly reporter: Reporter;
  readonly fitSeed: number;
  readonly threads: number;
}

export interface Scorer extends Recipe, Suspect {
  /** Checked against its contract on every call. */
  readonly model: ScoringModel;
  /** The model as its type made it. */
  readonly unguarded: ScoringModel;
  /** An ensemble's rule. */
  readonly fusion?: Fusion;
  /** Who supplied its type, or an ensemble's rule. */
  readonly provider: Provider;
  readonly trace: Trace;
}

const SCORER = Symbol('scorer');

/** The scorers of one configuration for one shape of task. Each is built on first use, and once. */
export class Scorers {
  readonly fusions: FusionFitter;
  readonly #container: Container;
  readonly #needs = new Map<string, Set<string>>();

  /** `task` picks among checkpoints by shot, and is what ensembles are calibrated for. */
  constructor(
    readonly host: Host,
    readonly task: TaskShape,
  ) {
    this.#container = host.registry.child();
    this.fusions = new FusionFitter(this);
  }

  recipe(name: string): Recipe {
    const { recipes, config, registry } = this.host;
    return (
      recipes?.find((each) => each.name === name) ?? recipeOf(name, config, registry.types, this.task.shot)
    );
  }

  async get(name: string): Promise<Scorer> {
    if (!this.#container.isBound(SCORER, { name })) {
      const recipe = this.recipe(name);
      const binding = this.#container.bind<Scorer>(SCORER).toDynamicValue(() => this.#build(recipe));
      binding.inSingletonScope().whenNamed(name);
    }
    return this.#container.getAsync<Scorer>(SCORER, { name });
  }

  /** `get`, for a scorer that is to run the task's very shape. */
  async runnable(name: string, { way, shot, query }: TaskShape = this.task): Promise<Scorer> {
    const scorer = await this.get(name);
    const reason = refusal(scorer.model.traits ?? {}, new Array(way).fill(shot), way * query);
    if (reason) throw new UnsupportedTaskError(`scorer "${name}": ${reason}`);
    return scorer;
  }

  /** The scorer, and every scorer that it uses. */
  async family(scorer: Scorer): Promise<Scorer[]> {
    const family = new Set([scorer]);
    for (const { trace } of family) {
      for (const { kind, name } of trace.inputs) if (kind === 'scorer') family.add(await this.get(name));
    }
    return [...family];
  }

  /** The encoders that the scorer uses, itself or through others. */
  async encodersOf(scorer: Scorer): Promise<(Encoder & Fingerprinted)[]> {
    const encoders = new Set<Encoder & Fingerprinted>();
    for (const input of (await this.family(scorer)).flatMap(({ trace }) => trace.inputs)) {
      if (input.kind === 'encoder')
        encoders.add(await this.host.resources.encoder(input.name, input.changes));
    }
    return [...encoders];
  }

  /** Embeds images ahead of scoring, in full batches and on every thread. */
  async prepare(scorers: readonly Scorer[], images: readonly ImageRef[]): Promise<void> {
    for (const scorer of scorers) {
      for (const encoder of await this.encodersOf(scorer)) {
        if (!encoder.batchStatistics) await blaming(scorer, () => encoder.borrow(images));
      }
    }
  }

  newTrace(): Trace {
    return new Trace((input) => this.#fingerprint(input));
  }

  async #build(recipe: Recipe): Promise<Scorer> {
    const { registry, resources } = this.host;
    const trace = this.newTrace();
    const complete = (unguarded: ScoringModel, provider: Provider, fusion?: Fusion): Scorer => {
      const suspect = suspectOf(recipe, provider);
      const model = guard(unguarded, suspect, resources.nameOf);
      return { ...recipe, ...suspect, model, unguarded, provider, fusion, trace };
    };
    if (recipe.type === 'ensemble') {
      return blaming({ scorer: recipe.name }, async () => {
        const options = recipe.options as unknown as EnsembleOptions;
        const members: Scorer[] = [];
        for (const name of options.members) members.push(await this.#use(recipe, trace, name));
        const fusion = await this.fusions.fit(members, options.fusion, trace);
        const models = members.map(({ model }) => model);
        return complete(ensemble(models, fusion), registry.fusionRule(fusion.name).provider, fusion);
      });
    }
    const { value: type, provider } = registry.scorerType(recipe.type);
    return blaming(suspectOf(recipe, provider), async () =>
      complete(await type.create(recipe.options, this.#context(recipe, provider, trace)), provider),
    );
  }

  #context(recipe: Recipe, provider: Provider, trace: Trace): ScorerContext {
    const { resources, reporter, fitted, fitSeed, threads } = this.host;
    return {
      threads,
      pixels: resources.pixels,
      progress: (label, total) => reporter.progress(`${recipe.name}: ${label}`, total),
      warn: (message) => reporter.warn(`scorer "${recipe.name}": ${message}`),
      random: (purpose) => createRandom(fitSeed, `${recipe.type}/${purpose}`),
      scorer: async (name) => (await this.#use(recipe, trace, name)).model,
      encoder(name, asked) {
        const changes = { ...asked, ...(recipe.flip && { flip: true }) };
        trace.add({ kind: 'encoder', name, changes });
        return resources.encoder(name, changes);
      },
      graph(name) {
        trace.add({ kind: 'graph', name });
        return resources.graph(name);
      },
      split(name) {
        trace.add({ kind: 'split', name });
        return resources.split(name);
      },
      fitted(key, fit) {
        const identity = [identityOf(recipe, provider), fitSeed, key];
        return fitted({ label: `${recipe.name}/${key}`, identity, trace, fit });
      },
    };
  }

  /** One scorer's use of another. A circle would wait on itself for ever, so it is refused first. */
  #use(user: Recipe, trace: Trace, usedName: string): Promise<Scorer> {
    const name = user.flip && !usedName.split(':').includes('flip') ? `${usedName}:flip` : usedName;
    const reached = new Set([name]);
    for (const each of reached) for (const next of this.#needs.get(each) ?? []) reached.add(next);
    if (reached.has(user.name)) throw new InputError(`it depends on itself, through "${name}".`);
    this.#needs.set(user.name, (this.#needs.get(user.name) ?? new Set<string>()).add(name));
    trace.add({ kind: 'scorer', name });
    return this.get(name);
  }

  async #fingerprint(input: Input): Promise<string> {
    const { resources } = this.host;
    if (input.kind === 'encoder') return (await resources.encoder(input.name, input.changes)).fingerprint;
    if (input.kind === 'split') return resources.splitFingerprint(input.name);
    if (input.kind === 'graph') return (await resources.graph(input.name)).fingerprint;
    const scorer = await this.get(input.name);
    return scorer.trace.fingerprint([identityOf(scorer, scorer.provider), scorer.fusion?.parameters]);
  }
}

function identityOf({ type, options, flip }: Recipe, { fingerprint }: Provider): unknown {
  return { type, options, flip, fingerprint };
}

function suspectOf({ name }: Recipe, { builtIn, plugin }: Provider): Suspect {
  return { scorer: name, plugin: builtIn ? undefined : plugin.name };
}
