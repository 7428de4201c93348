import {
  type ComparedScorer,
  ENSEMBLE,
  type Episode,
  entryOf,
  InputError,
  type Scorer,
  type Scorers,
  scoreTask,
  taskOf,
  UnsupportedTaskError,
} from '@fewfold/core';
import { baselineForFeatures } from '../features/workspace.js';
import { warnOfIdle } from '../options/check-options.js';
import { listOf } from '../options/common.js';
import { reasonsOf, type Skipped, skip } from '../workspace/skipped.js';
import type { CompareOptions, Experiment } from './options.js';

type Role = ComparedScorer['role'];

/** Enough to read recipes, though nothing can be fitted for it. */
export const NO_TASK = { way: 0, shot: 0, query: 0 };

/** The names that the user gave. Where a list is missing, all that can run is taken. */
export interface Selection extends Pick<CompareOptions, 'transductive' | 'each'> {
  readonly baselines?: readonly string[];
  readonly plugins?: readonly string[];
  readonly fusions?: readonly string[];
  readonly auto: boolean;
  /** The types of plug-in that are made for each baseline. Only those that were asked for can be an error. */
  readonly asked: readonly string[];
  readonly offered: readonly string[];
}

/** Checks every name before any work is done. */
export function selectionOf({ options, scorers: scorersFor }: Experiment): Selection {
  const scorers = scorersFor(NO_TASK);
  const baseline = options.baseline ?? (options.features && baselineForFeatures(scorers));
  const [baselines, named, fusions] = [baseline, options.with, options.fusion].map((names) =>
    names === undefined ? undefined : listOf(names),
  );
  const auto = named?.includes('auto') ?? false;
  if (auto && named?.length !== 1)
    throw new InputError('"auto" chooses the plug-ins itself, so name no others with it.');
  if (fusions?.length === 0) throw new InputError('name at least one fusion rule.');
  const asked = perBaselineTypes(scorers).filter((type) => named?.includes(type));
  const plugins = auto ? undefined : named?.filter((name) => !asked.includes(name));
  for (const name of [...(baselines ?? []), ...(plugins ?? [])]) scorers.recipe(name);
  for (const name of fusions ?? []) scorers.registry.fusionRule(name);

  const isOffered = auto || (!named && configured(scorers, 'plugin', { baselines }).length === 0);
  const offered = isOffered ? offeredTypes(scorers) : [];
  if (asked.length + offered.length === 0 && !auto)
    warnOfIdle(options, ['transductive'], 'without self or auto');
  const { transductive, each } = options;
  return { baselines, plugins, fusions, auto, asked, offered, transductive, each };
}

/** A user's own entry of the same name comes first. */
function perBaselineTypes({ registry, host }: Scorers): string[] {
  return registry.typesWith('followsScorer').filter((type) => !entryOf(host.config.scorers, type));
}

/** Those that run unasked: with `auto`, and where the configuration has no plug-in. */
export function offeredTypes(scorers: Scorers): string[] {
  return perBaselineTypes(scorers).filter((type) => scorers.registry.types.get(type)?.auto);
}

interface Contestants {
  /** Each baseline, and the plug-ins that were made for it. */
  readonly baselines: ReadonlyMap<Scorer, readonly Scorer[]>;
  readonly plugins: readonly Scorer[];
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
  const { auto, asked, offered, transductive } = selection;
  const barsTransductive = auto && !transductive;
  const skipped: Skipped[] = [];
  const take = async (role: Role, named?: readonly string[]): Promise<Scorer[]> => {
    const taken: Scorer[] = [];
    for (const name of named ?? configured(scorers, role, selection)) {
      try {
        const scorer = await scorers.runnable(name);
        if (!named) await scoreTask(scorer.model, taskOf(trial));
        if (role === 'plugin' && barsTransductive && scorer.model.traits?.transductive) {
          throw new UnsupportedTaskError(
            'it is transductive, and auto takes such a member only with --transductive.',
          );
        }
        taken.push(scorer);
      } catch (error) {
        if (named) throw error;
        skipped.push(skip(name, error));
      }
    }
    return taken;
  };
  const baselines = new Map<Scorer, Scorer[]>();
  for (const baseline of await take('baseline', selection.baselines)) baselines.set(baseline, []);
  const plugins = await take('plugin', selection.plugins);
  const isNamed = auto || selection.baselines || selection.plugins;
  const others = isNamed ? [] : await take('ensemble');
  const wantsPlugins = auto || selection.plugins?.length || asked.length > 0;
  if (baselines.size === 0 && (wantsPlugins || plugins.length + others.length === 0)) {
    const advice = reasonsOf(skipped) || 'Add one with "fewfold add".';
    throw new InputError(`no baseline can run this task. ${advice}`);
  }

  for (const type of [...asked, ...offered]) {
    const isRefined = transductive && scorers.registry.types.get(type)?.variants?.transductive;
    const before = skipped.length;
    for (const [baseline, made] of baselines) {
      const name = `${type}:${baseline.name}${isRefined ? ':transductive' : ''}`;
      try {
        made.push(await scorers.runnable(name));
      } catch (error) {
        // Unasked, it must not stop a run by reading what the run does not need, such as a damaged train image.
        const isExcused = offered.includes(type) && error instanceof InputError;
        skipped.push(skip(name, isExcused ? new UnsupportedTaskError(error.message) : error));
      }
    }
    if (asked.includes(type) && skipped.length - before === baselines.size)
      throw new InputError(`"${type}" cannot run. ${reasonsOf(skipped)}`);
  }
  if (auto && [plugins, ...baselines.values()].flat().length === 0) {
    throw new InputError(`"auto" has no plug-in to choose from. ${reasonsOf(skipped)}`);
  }
  return { baselines, plugins, others, skipped };
}

/** The configuration's scorers of one role. One that is named for a side is not also taken for the other. */
function configured(scorers: Scorers, wanted: Role, { baselines, plugins }: Partial<Selection>): string[] {
  return Object.entries(scorers.host.config.scorers ?? {}).flatMap(([name, entry]) => {
    if (baselines?.includes(name) || plugins?.includes(name)) return [];
    const role = entry.type === ENSEMBLE && !entry.role ? 'ensemble' : scorers.recipe(name).role;
    return role === wanted ? name : [];
  });
}
