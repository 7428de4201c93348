// An ablation: every combination of some options, with several fit seeds, on the same episodes.

import {
  type ComparisonRun,
  type EnsembleResult,
  InputError,
  Moments,
  memo,
  type Recipe,
  type ScorerResult,
  type Scorers,
  type Spread,
  type Sweep,
  type SweepRow,
  type TaskShape,
  validateOptions,
} from '@fewfold/core';
import { flagOf } from '../options/check-options.js';
import { wholeNumber } from '../options/common.js';
import type { Workspace } from '../workspace/workspace.js';
import type { CompareOptions } from './options.js';
import type { PlannedRun } from './planned-run.js';

type Settings = Readonly<Record<string, unknown>>;

/** One combination of the swept options, with one fit seed. */
interface GridPoint {
  readonly settings: Settings;
  readonly fitSeed: number;
  /** They share the dataset, so a division of its classes does not move with the fit seed. */
  scorers(task: TaskShape): Scorers;
}

const MOST_POINTS = 1000;

/** Checks every combination before any work is done. Nothing, where there is no sweep. */
export function gridOf(workspace: Workspace, options: CompareOptions): GridPoint[] | undefined {
  const { sweep = {}, fitSeeds: seeds } = options;
  if (seeds === undefined && Object.keys(sweep).length === 0) return undefined;
  const clash = (['saveAs', 'minGain', 'report', 'perQuery'] as const).find(
    (key) => options[key] !== undefined,
  );
  if (clash)
    throw new InputError(
      `--${flagOf(clash)} is about one comparison, so it cannot be given with --sweep or --fit-seeds.`,
    );
  const fitSeeds = [...new Set(seeds ?? [workspace.fitSeed])].map((seed) =>
    wholeNumber('each fit seed', seed, 0),
  );
  const count = Object.values(sweep).reduce((product, { length }) => product * length, fitSeeds.length);
  if (count === 0) throw new InputError('give at least one value for each swept option, and one fit seed.');
  if (count > MOST_POINTS)
    throw new InputError(
      `the sweep has ${count} combinations of values and fit seeds, and the limit is ${MOST_POINTS}. Try fewer.`,
    );
  const combinations = Object.entries(sweep).reduce<Settings[]>(
    (all, [key, values]) => all.flatMap((settings) => values.map((value) => ({ ...settings, [key]: value }))),
    [{}],
  );
  const grid = combinations.flatMap((settings) => {
    recipesWith(workspace.scorers({ way: 0, shot: 0, query: 0 }), settings);
    return fitSeeds.map((fitSeed) => ({
      settings,
      fitSeed,
      scorers: (task: TaskShape) =>
        workspace.scorers(task, undefined, {
          fitSeed,
          recipes: recipesWith(workspace.scorers(task), settings),
        }),
    }));
  });
  if (combinations.length > 1) {
    workspace.reporter.warn(
      'the best row of a sweep flatters its settings, because the test classes picked them. To choose settings, sweep with your val classes as the test split.',
    );
  }
  return grid;
}

function recipesWith(scorers: Scorers, settings: Settings): Recipe[] {
  const recipes = new Map<string, Recipe>();
  for (const [key, value] of Object.entries(settings)) {
    const [name, option] = partsOf(key);
    const recipe = recipes.get(name) ?? scorers.recipe(name);
    const schema = scorers.registry.scorerType(recipe.type).value.options;
    recipes.set(name, {
      ...recipe,
      options: validateOptions(schema, { ...recipe.options, [option]: value }, `--sweep ${key}`),
    });
  }
  return [...recipes.values()];
}

function partsOf(key: string): [scorer: string, option: string] {
  const dot = key.lastIndexOf('.');
  if (dot < 0) throw new InputError(`a swept option is SCORER.OPTION, as in simforest.trees, not "${key}".`);
  return [key.slice(0, dot), key.slice(dot + 1)];
}

/** A point's runs, and the names in the family of each of its scorers. */
export interface GridResult {
  readonly point: GridPoint;
  readonly runs: readonly ComparisonRun[];
  readonly families: ReadonlyMap<string, readonly string[]>;
}

export async function familiesOf(runs: readonly PlannedRun[]): Promise<GridResult['families']> {
  const families = new Map<string, string[]>();
  for (const scorer of runs.flatMap(({ plan }) => plan.built)) {
    const names = (await scorer.family()).map(({ name }) => name);
    families.set(scorer.name, names);
  }
  return families;
}

export function summarise(results: readonly GridResult[], warn: (message: string) => void): Sweep {
  const used = results.flatMap(({ families }) => [...families.values()].flat());
  for (const key of Object.keys(results[0].point.settings)) {
    if (!used.includes(partsOf(key)[0]))
      warn(`--sweep ${key} has no effect: no scorer of exactly that name was run.`);
  }
  type Figures = Pick<ScorerResult, 'accuracy' | 'transductive' | 'unbalanced'> &
    Partial<Pick<EnsembleResult, 'gain'>>;
  const rows = new Map<string, { head: Omit<SweepRow, 'accuracy'>; bySeed: Map<number, Figures> }>();
  for (const { point, runs, families } of results) {
    for (const { target, way, shot, shapes, scorers, ensembles } of runs) {
      const task = { ...(target && { target }), way, shot, ...(shapes && { shapes }) };
      const enter = (members: readonly string[], figures: Figures, fusion?: string): void => {
        const reached = members.flatMap((member) => families.get(member) ?? []);
        const settings = Object.fromEntries(
          Object.entries(point.settings).filter(([key]) => reached.includes(partsOf(key)[0])),
        );
        const head = { settings, ...task, members, ...(fusion && { fusion }) };
        const { bySeed } = memo(rows, JSON.stringify(head), () => ({ head, bySeed: new Map() }));
        bySeed.set(point.fitSeed, figures);
      };
      for (const [name, result] of Object.entries(scorers)) enter([name], result);
      // What auto chooses may differ from seed to seed.
      for (const each of ensembles.filter(({ auto, part }) => !(auto && part))) {
        enter([each.baseline, ...(each.auto ? ['auto'] : each.with)], each, each.fusion);
      }
    }
  }
  const fitSeeds = [...new Set(results.map(({ point }) => point.fitSeed))];
  const complete = [...rows.values()].filter(({ bySeed }) => bySeed.size === fitSeeds.length);
  const methods = complete.map(({ head }) => JSON.stringify([head.members, head.fusion]));
  const placeOf = (i: number) => (complete[i].head.fusion ? methods.length : 0) + methods.indexOf(methods[i]);
  return {
    fitSeeds,
    rows: [...complete.keys()]
      .sort((a, b) => placeOf(a) - placeOf(b))
      .map((i) => {
        const all = [...complete[i].bySeed.values()];
        return {
          ...complete[i].head,
          ...(all.some(({ transductive }) => transductive) && { transductive: true as const }),
          accuracy: spreadOf(all.map(({ accuracy }) => accuracy)),
          ...(complete[i].head.fusion && { gain: spreadOf(all.map(({ gain = 0 }) => gain)) }),
          ...(all.every(({ unbalanced }) => unbalanced) && {
            unbalanced: spreadOf(all.map(({ unbalanced }) => unbalanced?.accuracy ?? 0)).mean,
          }),
        };
      }),
  };
}

function spreadOf(values: readonly number[]): Spread {
  const moments = new Moments();
  for (const value of values) moments.add(value);
  return { mean: moments.mean, sd: Math.sqrt(moments.variance), values };
}
