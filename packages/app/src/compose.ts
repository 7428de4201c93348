// The composition root. A configuration, a bundle and stored features are three sources of the same parts, and are wired alike.
import {
  type Config,
  Ensembler,
  type FittedState,
  type Host,
  InputError,
  memo,
  type PinnedFit,
  type Provider,
  type Recipe,
  Registry,
  type Resources,
  Scorers,
  type Split,
  type TaskShape,
} from '@fewfold/core';
import { ValSplit } from '@fewfold/select';
import { type EncoderStores, type ModelFile, ModelResources } from '@fewfold/vision';
import type { Settings } from './options/settings.js';
import type { Data } from './workspace/data.js';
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
  readonly data?: Pick<Data, 'splitsIfAny' | 'fingerprint'>;
  /** What stands in for the models, where the embeddings are stored already. */
  readonly resources?: Pick<Resources, 'encoder' | 'pixels'>;
  /** Finds the model that the configuration calls `path`. */
  locate(path: string, revision?: string): Promise<ModelFile>;
}

export interface Composition {
  readonly registry: Registry;
  readonly models: ModelResources;
  /** The scorers for tasks of one shape. */
  scorers(task: TaskShape): Scorers;
}

export async function compose(source: Source, settings: Settings): Promise<Composition> {
  const { Container } = await import('inversify');
  const { config, fitSeed, fitted, stores, locate } = source;
  const { threads, device, reporter } = settings;
  const registry = registryWith(settings.plugins, source.plugins);
  const recipes = source.recipes?.(registry);
  const models = new ModelResources({ encoders: config.encoders, threads, device, reporter, stores, locate });
  const root = new Container();
  root.bind(Registry).toConstantValue(registry);

  const scopeOf = (base: Host, pinned?: PinnedFit): Scorers => {
    const host = pinned ? pinnedHost(base, pinned, source) : base;
    const derive: Scorers['derive'] = (changes, fit) => scopeOf({ ...base, ...changes }, fit);
    const scope = new Container({ parent: root, defaultScope: 'Singleton' });
    scope.bind(ValSplit).toDynamicValue(() => new ValSplit(host));
    scope
      .bind(Ensembler)
      .toDynamicValue(({ get }) => new Ensembler(get(Registry), get(ValSplit), 'calibrated'));
    scope
      .bind(Scorers)
      .toDynamicValue(({ get }) => new Scorers(host, get(Registry), get(ValSplit), get(Ensembler), derive));
    return scope.get(Scorers);
  };
  const scorers: Composition['scorers'] = (task) => {
    const resources = resourcesOf(source, models, task);
    return scopeOf({ config, recipes, task, resources, fitted, reporter, fitSeed, threads });
  };
  return { registry, models, scorers };
}

function resourcesOf({ data, resources }: Source, models: ModelResources, { way }: TaskShape): Resources {
  const split = async (name: 'train' | 'val'): Promise<Split | undefined> => {
    if (name !== 'train' && name !== 'val')
      throw new InputError(`a scorer may read "train" and "val", not "${name}".`);
    return (await data?.splitsIfAny(way))?.[name];
  };
  const { encoder, graph, pixels, nameOf } = models;
  const splitFingerprint: Resources['splitFingerprint'] = async (name) =>
    data?.fingerprint(await split(name)) ?? '';
  return { encoder, graph, pixels, nameOf, ...resources, split, splitFingerprint };
}

/** The classes stay those of the task at hand, whose test classes another division might learn from. */
function pinnedHost(host: Host, pinned: PinnedFit, { data }: Source): Host {
  const { fitSeed = host.fitSeed, maxPerClass, ...task } = pinned;
  if (host.fitSeed !== 0 && host.fitSeed !== fitSeed) {
    host.reporter.warn(`--fit-seed has no effect on an ensemble whose "fit" has the fit seed ${fitSeed}.`);
  }
  const splits = new Map<string, Promise<Split | undefined>>();
  const split: Resources['split'] = (name) =>
    memo(splits, name, async () =>
      (await host.resources.split(name))?.map((each) => ({
        ...each,
        images: each.images.slice(0, maxPerClass),
      })),
    );
  const splitFingerprint: Resources['splitFingerprint'] = async (name) =>
    data?.fingerprint(await split(name)) ?? '';
  // A bundle finds fitted state by its label, and may hold the same scorer fitted for two tasks.
  const prefix = [task.way, task.shot, task.query, fitSeed, maxPerClass, task.dirichlet]
    .concat(task.validationEpisodes ?? [])
    .join('-');
  return {
    ...host,
    pinned,
    fitSeed,
    task,
    resources: { ...host.resources, split, splitFingerprint },
    fitted: (request) => host.fitted({ ...request, label: `${prefix}/${request.label}` }),
  };
}
