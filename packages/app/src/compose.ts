// The composition root. A configuration and a bundle are two sources of the same parts, and are wired alike.
import {
  type Config,
  Ensembler,
  type FittedState,
  type Host,
  InputError,
  type Provider,
  type Recipe,
  Registry,
  type Resources,
  Scorers,
  type Split,
  type TaskShape,
  Validator,
} from '@fewfold/core';
import { type EncoderStores, type ModelFile, ModelResources } from '@fewfold/vision';
import type { Settings } from './options/settings.js';
import { registryWith } from './workspace/plugins.js';

/** Where scorers come from. */
export interface Source {
  readonly config: Config;
  /** Scorers that are spelt out already, as a bundle's are. */
  recipes?(registry: Registry): readonly Recipe[];
  /** The plug-ins that it names itself. */
  readonly plugins: readonly Provider[];
  readonly fitSeed: number;
  readonly fitted: FittedState;
  readonly stores: EncoderStores;
  /** Classes to learn from. A bundle has none. */
  readonly data?: {
    splitsIfAny(way: number): Promise<{ readonly train?: Split; readonly val?: Split }>;
    fingerprint(split?: Split): string;
  };
  /** Finds the model that the configuration calls `path`. */
  locate(path: string, revision?: string): Promise<ModelFile>;
}

export interface Composition {
  readonly registry: Registry;
  readonly models: ModelResources;
  /** The scorers for tasks of one shape. */
  scorers(task: TaskShape, fitted?: FittedState): Scorers;
}

const HOST = Symbol('host');

export async function compose(source: Source, settings: Settings): Promise<Composition> {
  const { Container } = await import('inversify');
  const { config, fitSeed, stores, locate } = source;
  const { threads, device, reporter } = settings;
  const registry = registryWith(settings.plugins, source.plugins);
  const recipes = source.recipes?.(registry);
  const models = new ModelResources({ encoders: config.encoders, threads, device, reporter, stores, locate });
  const root = new Container();
  root.bind(Registry).toConstantValue(registry);

  const scorers = (task: TaskShape, fitted: FittedState = source.fitted): Scorers => {
    const resources = resourcesOf(source, models, task);
    const scope = new Container({ parent: root, defaultScope: 'Singleton' });
    scope
      .bind<Host>(HOST)
      .toConstantValue({ config, recipes, task, resources, fitted, reporter, fitSeed, threads });
    scope.bind(Validator).toResolvedValue((host: Host) => new Validator(host), [HOST]);
    scope
      .bind(Ensembler)
      .toResolvedValue(
        (...parts: ConstructorParameters<typeof Ensembler>) => new Ensembler(...parts),
        [Registry, Validator],
      );
    scope
      .bind(Scorers)
      .toResolvedValue(
        (...parts: ConstructorParameters<typeof Scorers>) => new Scorers(...parts),
        [HOST, Registry, Validator, Ensembler],
      );
    return scope.get(Scorers);
  };
  return { registry, models, scorers };
}

function resourcesOf({ data }: Source, models: ModelResources, { way }: TaskShape): Resources {
  const split = async (name: 'train' | 'val'): Promise<Split | undefined> => {
    if (name !== 'train' && name !== 'val')
      throw new InputError(`a scorer may read "train" and "val", not "${name}".`);
    return (await data?.splitsIfAny(way))?.[name];
  };
  const { encoder, graph, pixels, nameOf } = models;
  return {
    encoder,
    graph,
    pixels,
    nameOf,
    split,
    splitFingerprint: async (name) => data?.fingerprint(await split(name)) ?? '',
  };
}
