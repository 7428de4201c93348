import {
  type ComparedScorer,
  type Config,
  ENSEMBLE,
  type Episode,
  entryOf,
  InputError,
  type Registry,
  type Scorer,
  type Scorers,
  scoreTask,
  taskOf,
  UnsupportedTaskError,
} from '@fewfold/core';
import { warnOfIdle } from '../options/check-options.js';
import { listOf } from '../options/common.js';
import { reasonsOf, type Skipped, skip } from '../workspace/skipped.js';
import type { Workspace } from '../workspace/workspace.js';
import type { CheckedOptions } from './options.js';

type Role = ComparedScorer['role'];

/** The names that the user gave. Where a list is missing, all that can run is taken. */
export interface Selection {
  readonly baselines?: readonly string[];
  readonly plugins?: readonly string[] | 'auto';
  readonly fusions?: readonly string[];
  /** The types of plug-in that are made for each baseline. Only those that were asked for can be an error. */
  readonly perBaseline: { readonly types: readonly string[]; readonly isAsked: boolean };
  readonly transductive?: boolean;
  readonly each?: boolean;
}

/** Checks every name before any work is done. */
export function selectionOf(workspace: Workspace, options: CheckedOptions): Selection {
  const [baselines, named, fusions] = [options.baseline, options.with, options.fusion].map((names) =>
    names === undefined ? undefined : listOf(names),
  );
  const auto = named?.includes('auto');
  if (auto && named?.length !== 1)
    throw new InputError('"auto" chooses the plug-ins itself, so name no others with it.');
  if (fusions?.length === 0) throw new InputError('name at least one fusion rule.');
  const { config, registry } = workspace;
  const asked = perBaselineTypes(registry, config).filter((type) => named?.includes(type));
  const plugins = auto ? undefined : named?.filter((name) => !asked.includes(name));
  const scorers = workspace.scorers({ way: 0, shot: 0, query: 0 });
  for (const name of [...(baselines ?? []), ...(plugins ?? [])]) scorers.recipe(name);
  for (const name of fusions ?? []) registry.fusionRule(name);

  const selection: Selection = {
    baselines,
    plugins: auto ? 'auto' : plugins,
    fusions,
    perBaseline: { types: asked, isAsked: true },
    transductive: options.transductive,
    each: options.each,
  };
  if (asked.length > 0) return selection;
  const isOffered = auto || (!named && configured(scorers, selection, 'plugin').length === 0);
  const types = isOffered ? offeredTypes(registry, config) : [];
  if (types.length === 0 && !auto) warnOfIdle(options, ['transductive'], 'without self or auto');
  return { ...selection, perBaseline: { types, isAsked: false } };
}

/** A user's own entry of the same name comes first. */
function perBaselineTypes(registry: Registry, config: Config): string[] {
  return registry.typesWith('followsScorer').filter((type) => !entryOf(config.scorers, type));
}

/** Those that run unasked: with `auto`, and where the configuration has no plug-in. */
export function offeredTypes(registry: Registry, config: Config): string[] {
  return perBaselineTypes(registry, config).filter((type) => registry.types.get(type)?.auto);
}

interface Contestants {
  readonly baselines: readonly Scorer[];
  readonly plugins: readonly Scorer[];
  /** The plug-ins that were made for each baseline. */
  readonly own: ReadonlyMap<Scorer, readonly Scorer[]>;
  /** The configuration's own ensembles, which are scored as they are. */
  readonly others: readonly Scorer[];
  readonly skipped: readonly Skipped[];
}

/** Builds the scorers of each side. `trial` is an episode of the run, to see who can take it. */
export async function contestantsOf(
  scorers: Scorers,
  selection: Selection,
  trial: Episode,
): Promise<Contestants> {
  const skipped: Skipped[] = [];
  const take = async (named: readonly string[] | undefined, role: Role): Promise<Scorer[]> => {
    const taken: Scorer[] = [];
    for (const name of named ?? configured(scorers, selection, role)) {
      try {
        const scorer = await scorers.runnable(name);
        if (!named) await scoreTask(scorer.model, taskOf(trial));
        taken.push(scorer);
      } catch (error) {
        if (named) throw error;
        skipped.push(skip(name, error));
      }
    }
    return taken;
  };
  const baselines = await take(selection.baselines, 'baseline');
  const auto = selection.plugins === 'auto';
  const plugins = await take(auto ? undefined : selection.plugins, 'plugin');
  const others = selection.baselines || selection.plugins ? [] : await take(undefined, 'ensemble');
  const { types, isAsked } = selection.perBaseline;
  const wantsPlugins = selection.plugins?.length || (isAsked && types.length > 0);
  if (baselines.length === 0 && (wantsPlugins || plugins.length + others.length === 0)) {
    throw new InputError(
      `no baseline can run this task. ${reasonsOf(skipped) || 'Add one with "fewfold add".'}`,
    );
  }

  const own = new Map(baselines.map((baseline): [Scorer, Scorer[]] => [baseline, []]));
  for (const type of types) {
    const isRefined = selection.transductive && scorers.registry.types.get(type)?.variants?.transductive;
    const before = skipped.length;
    for (const [baseline, made] of own) {
      const name = `${type}:${baseline.name}${isRefined ? ':transductive' : ''}`;
      try {
        made.push(await scorers.runnable(name));
      } catch (error) {
        // Unasked, it must not stop a run by reading what the run does not need, such as a damaged train image.
        const isExcused = !isAsked && error instanceof InputError;
        skipped.push(skip(name, isExcused ? new UnsupportedTaskError(error.message) : error));
      }
    }
    if (isAsked && skipped.length - before === own.size)
      throw new InputError(`"${type}" cannot run. ${reasonsOf(skipped)}`);
  }
  const isBarred = ({ model }: Scorer) => auto && !selection.transductive && model.traits?.transductive;
  for (const { name } of plugins.filter(isBarred))
    skipped.push({
      name,
      reason: 'it is transductive, and auto takes such a member only with --transductive.',
    });
  const allowed = plugins.filter((plugin) => !isBarred(plugin));
  if (auto && allowed.length + [...own.values()].flat().length === 0) {
    throw new InputError(`"auto" has no plug-in to choose from. ${reasonsOf(skipped)}`);
  }
  return { baselines, plugins: allowed, own, others, skipped };
}

/** The configuration's scorers of one role. One that is named for a side is not also taken for the other. */
function configured(scorers: Scorers, { baselines, plugins }: Selection, wanted: Role): string[] {
  return Object.entries(scorers.host.config.scorers ?? {}).flatMap(([name, entry]) => {
    if (baselines?.includes(name) || (plugins !== 'auto' && plugins?.includes(name))) return [];
    const role = entry.type === ENSEMBLE && !entry.role ? 'ensemble' : scorers.recipe(name).role;
    return role === wanted ? name : [];
  });
}
