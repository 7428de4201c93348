// An ablation: every combination of some options, with several fit seeds, on the same episodes.
import {
  type ComparisonRun,
  type EnsembleResult,
  groupBy,
  InputError,
  Moments,
  type Recipe,
  type Reporter,
  type ScorerResult,
  type Scorers,
  type Spread,
  type Sweep,
  type SweepRow,
  type TaskShape,
  validateOptions,
} from '@fewfold/core';
import { familyOf, type Plan, type PlannedRun } from './lineup.js';
import type { Experiment } from './options.js';
import { NO_TASK } from './selection.js';

/** One combination of the swept options, with one fit seed. */
export interface GridPoint extends Pick<SweepRow, 'settings'> {
  readonly fitSeed: number;
}

/** What one scorer or ensemble did in one run, at one point. */
interface Entry {
  readonly head: Omit<SweepRow, 'accuracy'>;
  readonly fitSeed: number;
  readonly figures: Omit<ScorerResult, 'role'> & Partial<Pick<EnsembleResult, 'gain'>>;
}

const MOST_POINTS = 1000;

/** Checks every combination before any work is done. There are none where there is no sweep. */
export function gridOf({ options, fitSeed, scorers, reporter }: Experiment): GridPoint[] {
  const { sweep = {}, fitSeeds: seeds } = options;
  if (seeds === undefined && Object.keys(sweep).length === 0) return [];
  const fitSeeds = [...new Set(seeds ?? [fitSeed])];
  const count = Object.values(sweep).reduce((product, { length }) => product * length, fitSeeds.length);
  if (count === 0) throw new InputError('give at least one value for each swept option, and one fit seed.');
  if (count > MOST_POINTS)
    throw new InputError(
      `the sweep has ${count} combinations of values and fit seeds, and the limit is ${MOST_POINTS}. Try fewer.`,
    );
  const combinations = Object.entries(sweep).reduce<GridPoint['settings'][]>(
    (all, [key, values]) => all.flatMap((settings) => values.map((value) => ({ ...settings, [key]: value }))),
    [{}],
  );
  for (const settings of combinations) recipesWith(scorers(NO_TASK), settings);
  if (combinations.length > 1) {
    reporter.warn(
      'the best row of a sweep flatters its settings, because the test classes picked them. To choose settings, sweep with your val classes as the test split.',
    );
  }
  return combinations.flatMap((settings) => fitSeeds.map((fitSeed) => ({ settings, fitSeed })));
}

/** All points share the dataset, so a division of its classes does not move with the fit seed. */
export function scorersAt({ scorers, options }: Experiment, task: TaskShape, point?: GridPoint): Scorers {
  const { validationEpisodes } = options;
  const plain = scorers({ ...task, ...(validationEpisodes && { validationEpisodes }) });
  if (!point) return plain;
  return plain.derive({
    fitSeed: point.fitSeed,
    recipes: recipesWith(plain, point.settings),
  });
}

function recipesWith(scorers: Scorers, settings: GridPoint['settings']): Recipe[] {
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

export async function entriesOf(
  point: GridPoint,
  planned: readonly PlannedRun[],
  results: readonly ComparisonRun[],
): Promise<Entry[]> {
  const entries: Entry[] = [];
  for (const [i, run] of results.entries()) {
    const { target, way, shot, shapes } = run;
    const task = { ...(target && { target }), way, shot, ...(shapes && { shapes }) };
    const enter = async (members: readonly string[], figures: Entry['figures'], fusion?: string) => {
      const settings = await settingsReaching(members, planned[i].plan, point);
      entries.push({
        head: { settings, ...task, members, ...(fusion && { fusion }) },
        fitSeed: point.fitSeed,
        figures,
      });
    };
    for (const [name, result] of Object.entries(run.scorers)) await enter([name], result);
    for (const each of run.ensembles) {
      // What auto chooses may differ from seed to seed.
      if (each.auto && each.part) continue;
      await enter([each.baseline, ...(each.auto ? ['auto'] : each.with)], each, each.fusion);
    }
  }
  return entries;
}

async function settingsReaching(members: readonly string[], { built }: Plan, { settings }: GridPoint) {
  const own = built.filter(({ name }) => members.includes(name));
  const reached = (await familyOf(own)).map(({ name }) => name);
  return Object.fromEntries(Object.entries(settings).filter(([key]) => reached.includes(partsOf(key)[0])));
}

/** A row for all that ran with every fit seed. Each method's rows stand together, and lone scorers come first. */
export function summarise(grid: readonly GridPoint[], entries: readonly Entry[], { warn }: Reporter): Sweep {
  for (const key of Object.keys(grid[0].settings)) {
    if (!entries.some(({ head }) => key in head.settings))
      warn(`--sweep ${key} has no effect: no scorer of exactly that name was run.`);
  }
  const fitSeeds = [...new Set(grid.map(({ fitSeed }) => fitSeed))];
  const rows: SweepRow[] = [];
  for (const same of groupBy(entries, ({ head }) => JSON.stringify(head)).values()) {
    const bySeed = new Map(same.map(({ fitSeed, figures }) => [fitSeed, figures]));
    if (bySeed.size === fitSeeds.length) rows.push(rowOf(same[0].head, [...bySeed.values()]));
  }
  const byMethod = groupBy(rows, ({ members, fusion }) => JSON.stringify([members, fusion]));
  const ordered = [...byMethod.values()].flat();
  const lone = ordered.filter(({ fusion }) => !fusion);
  const fused = ordered.filter(({ fusion }) => fusion);
  return { fitSeeds, rows: [...lone, ...fused] };
}

function rowOf(head: Entry['head'], all: readonly Entry['figures'][]): SweepRow {
  const unbalanced = all.flatMap((each) => each.unbalanced?.accuracy ?? []);
  return {
    ...head,
    ...(all.some(({ transductive }) => transductive) && { transductive: true }),
    accuracy: spreadOf(all.map(({ accuracy }) => accuracy)),
    ...(head.fusion && { gain: spreadOf(all.map(({ gain = 0 }) => gain)) }),
    ...(unbalanced.length === all.length && { unbalanced: spreadOf(unbalanced).mean }),
  };
}

function spreadOf(values: readonly number[]): Spread {
  const moments = new Moments();
  for (const value of values) moments.add(value);
  return { mean: moments.mean, sd: Math.sqrt(moments.variance), values };
}
