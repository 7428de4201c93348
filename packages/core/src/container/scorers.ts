import { type Recipe, recipeOf } from '../config/scorer-names.js';
import type { ScorerContext } from '../context.js';
import type { ScoringModel } from '../contracts.js';
import { InputError, UnsupportedTaskError } from '../errors.js';
import type { Ensembler } from '../fusion/ensembler.js';
import type { Validator } from '../fusion/validator.js';
import { createRandom } from '../numeric/random.js';
import { fingerprintOf } from '../system/hash.js';
import { memo } from '../system/memo.js';
import { attributeErrors, type ErrorSource } from './attribute-errors.js';
import { type Input, Trace } from './fitted-state.js';
import { guard, refusal } from './guard.js';
import type { Host, PinnedFit } from './host.js';
import { ENSEMBLE, type EnsembleOptions, type Provider, type Registry } from './registry.js';
import type { Fusion, Scorer } from './scorer.js';

/** An ensemble asks its context for models, as any scorer does, and the ensembler takes their scorers. */
const scorersByModel = new WeakMap<ScoringModel, Scorer>();

/** The scorers of one configuration for one shape of task. Each is built on first use, and once. */
export class Scorers {
  readonly #built = new Map<string, Promise<Scorer>>();
  readonly #pinned = new Map<string, Scorers>();
  #needs = new Map<string, Set<string>>();

  constructor(
    readonly host: Host,
    readonly registry: Registry,
    readonly validator: Validator,
    readonly ensembler: Ensembler,
    /** Makes other scorers from the same source: with changes to the host, or for an ensemble's own `fit`. */
    readonly derive: (changes: Partial<Host>, fit?: PinnedFit) => Scorers,
  ) {}

  recipe(name: string): Recipe {
    const { recipes, config, task } = this.host;
    return recipes?.find((each) => each.name === name) ?? recipeOf(name, config, this.registry, task.shot);
  }

  async get(name: string): Promise<Scorer> {
    return memo(this.#built, name, () => this.#build(this.recipe(name)));
  }

  /** `get`, for a scorer that is to run the task's very shape. */
  async runnable(name: string): Promise<Scorer> {
    const { way, shot, query } = this.host.task;
    const scorer = await this.get(name);
    const reason = refusal(scorer.model.traits ?? {}, new Array(way).fill(shot), way * query);
    if (reason) throw new UnsupportedTaskError(`scorer "${name}": ${reason}`);
    return scorer;
  }

  async #build(recipe: Recipe): Promise<Scorer> {
    const { registry } = this;
    const { fit } = recipe.options as Partial<EnsembleOptions>;
    if (recipe.type === ENSEMBLE && fit && fingerprintOf(fit) !== fingerprintOf(this.host.pinned ?? {})) {
      const scope = memo(this.#pinned, fingerprintOf(fit), () => this.derive({}, fit));
      scope.#needs = this.#needs;
      return memo(scope.#built, recipe.name, () => scope.#build(recipe));
    }
    const trace = new Trace((input) => this.#fingerprint(input));
    const { value: type, provider: supplier } = registry.scorerType(recipe.type);
    let fusion: Fusion | undefined;
    let create = async (context: ScorerContext): Promise<ScoringModel> => {
      if (recipe.type !== ENSEMBLE) return type.create(recipe.options, context);
      const { members, fusion: rule } = recipe.options as unknown as EnsembleOptions;
      const scorers: Scorer[] = [];
      for (const name of members) scorers.push(scorersByModel.get(await context.scorer(name)) as Scorer);
      const ensemble = await this.ensembler.combine(scorers, rule);
      fusion = ensemble.fusion;
      return ensemble;
    };
    const modifiers = recipe.modifiers.map((name) => registry.modifier(name));
    for (const { value: modify } of modifiers) create = modify(create);
    const modifiedBy = modifiers.map(({ provider }) => provider);

    return attributeErrors(errorSourceOf(recipe, [supplier, ...modifiedBy]), async () => {
      const unguarded = await create(this.#context(recipe, [supplier, ...modifiedBy], trace));
      const providers = [fusion ? registry.fusionRule(fusion.name).provider : supplier, ...modifiedBy];
      const source = errorSourceOf(recipe, providers);
      const scorer: Scorer = {
        ...recipe,
        ...source,
        model: guard(unguarded, source, this.host.resources.nameOf),
        unguarded,
        fusion,
        providers,
        trace,
        family: () => this.#family(scorer),
        encoders: () => this.#encoders(scorer),
        fingerprint: () => trace.fingerprint([identityOf(recipe, providers), fusion]),
      };
      scorersByModel.set(scorer.model, scorer);
      return scorer;
    });
  }

  #context(recipe: Recipe, providers: readonly Provider[], trace: Trace): ScorerContext {
    const { resources, reporter, fitted, fitSeed, threads } = this.host;
    return {
      threads,
      pixels: resources.pixels,
      progress: (label, total) => reporter.progress(`${recipe.name}: ${label}`, total),
      warn: (message) => reporter.warn(`scorer "${recipe.name}": ${message}`),
      random: (purpose) => createRandom(fitSeed, `${recipe.type}/${purpose}`),
      scorer: async (name) => {
        this.#refuseCircle(recipe.name, name);
        trace.add({ kind: 'scorer', name });
        return (await this.get(name)).model;
      },
      validation: async () => {
        trace.add({ kind: 'episodes', name: 'val' });
        return (await this.validator.validation())?.episodes;
      },
      support: async () => {
        trace.add({ kind: 'support', name: 'support' });
        return this.host.support?.();
      },
      encoder(name, changes = {}) {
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
        const identity = [identityOf(recipe, providers), fitSeed, key];
        return trace.whileFitting(() => fitted({ label: `${recipe.name}/${key}`, identity, trace, fit }));
      },
    };
  }

  /** A circle would wait on itself for ever. */
  #refuseCircle(user: string, used: string): void {
    const reached = new Set([used]);
    for (const each of reached) for (const next of this.#needs.get(each) ?? []) reached.add(next);
    if (reached.has(user)) throw new InputError(`it depends on itself, through "${used}".`);
    memo(this.#needs, user, () => new Set()).add(used);
  }

  async #family(scorer: Scorer): Promise<Scorer[]> {
    const family = new Set([scorer]);
    for (const { kind, name } of scorer.trace.inputs) {
      if (kind === 'scorer') for (const each of await (await this.get(name)).family()) family.add(each);
    }
    return [...family];
  }

  async #encoders(scorer: Scorer): ReturnType<Scorer['encoders']> {
    const inputs = (await this.#family(scorer)).flatMap(({ trace }) => trace.scoringInputs);
    const encoders = inputs.flatMap((input) =>
      input.kind === 'encoder' ? this.host.resources.encoder(input.name, input.changes) : [],
    );
    return [...new Set(await Promise.all(encoders))];
  }

  async #fingerprint(input: Input): Promise<string> {
    const { resources } = this.host;
    if (input.kind === 'encoder') return (await resources.encoder(input.name, input.changes)).fingerprint;
    if (input.kind === 'split') return resources.splitFingerprint(input.name);
    if (input.kind === 'episodes')
      return fingerprintOf([this.host.task, await resources.splitFingerprint('val')]);
    if (input.kind === 'support') return (await this.host.support?.())?.fingerprint ?? '';
    if (input.kind === 'graph') return (await resources.graph(input.name)).fingerprint;
    return (await this.get(input.name)).fingerprint();
  }
}

function identityOf({ type, options, modifiers }: Recipe, providers: readonly Provider[]): unknown {
  return { type, options, modifiers, code: providers.map(({ fingerprint }) => fingerprint) };
}

function errorSourceOf({ name }: Recipe, providers: readonly Provider[]): ErrorSource {
  return { scorer: name, plugin: providers.findLast(({ builtIn }) => !builtIn)?.plugin.name };
}
