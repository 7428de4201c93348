// An episode file of mixed shapes gives a run for each shape and a pooled one, from one scoring of its episodes.
import {
  type Comparison,
  type ComparisonRun,
  type EpisodeObserver,
  type Lineup,
  listSome,
  memo,
  type PlannedEnsemble,
  type Reporter,
  RunTally,
  shapeOf,
  type TaskShape,
} from '@fewfold/core';
import { episodesIn, rangesOf } from './episode-sets.js';
import type { PlannedRun } from './planned-run.js';

interface Regrouping {
  /** One for each planned run. */
  readonly observers: readonly EpisodeObserver[];
  regroup(measured: readonly ComparisonRun[]): Pick<Comparison, 'runs' | 'pooled'>;
}

/** Nothing where the file has one shape. */
export function regroupingOf(planned: readonly PlannedRun[], reporter: Reporter): Regrouping | undefined {
  if (planned[0].set.ranges) return splitByShape(planned[0]);
  return planned.length > 1 ? pool(planned, reporter) : undefined;
}

/** For many shapes, which are fitted for once and scored as one run. */
function splitByShape({ set, plan }: PlannedRun): Regrouping {
  const groups = new Map<string, { shape: TaskShape; tally: RunTally }>();
  const observer: EpisodeObserver = ({ fused, ...scored }) => {
    const shape = shapeOf(scored.episode);
    const key = `${shape.way}/${shape.shot}`;
    const { tally } = memo(groups, key, () => ({ shape, tally: new RunTally(plan) }));
    tally.add({ ...scored, scores: [...scored.scores, ...fused] });
  };
  return {
    observers: [observer],
    regroup: ([pooled]) => ({
      runs: [...groups.values()].map(({ shape, tally }) => ({
        ...shape,
        fittedFor: pooled.fittedFor,
        skipped: plan.skipped,
        ...tally.result(set.target),
      })),
      pooled,
    }),
  };
}

/** For a few shapes, each with a fit of its own. Only what ran on all of them can be pooled. */
function pool(planned: readonly PlannedRun[], reporter: Reporter): Regrouping | undefined {
  const names = planned.map(({ plan }) => namesOf(plan));
  const isShared = (name: string) => names.every((own) => own.includes(name));
  const [{ plan, set }] = planned;
  const shared: Lineup = {
    scorers: plan.scorers.filter(({ name }) => isShared(name)),
    ensembles: plan.ensembles.filter((each) =>
      [each, each.control ?? [], each.centring ?? []].flat().map(nameOf).every(isShared),
    ),
  };
  const partial = planned.flatMap(({ plan }) => [
    ...plan.scorers.flatMap(({ name, role }) => (role === 'control' ? [] : name)),
    ...plan.ensembles.filter(({ isControl }) => !isControl).map(nameOf),
  ]);
  const leftOut = [...new Set(partial.filter((name) => !isShared(name)))];
  if (leftOut.length > 0)
    reporter.warn(`the pooled figure leaves out what did not run on every shape: ${listSome(leftOut, 5)}.`);
  if (shared.scorers.length === 0) return undefined;

  const tally = new RunTally(shared);
  const observers = names.map((own): EpisodeObserver => {
    const places = namesOf(shared).map((name) => own.indexOf(name));
    return ({ fused, ...scored }) => {
      const all = [...scored.scores, ...fused];
      tally.add({ ...scored, scores: places.map((place) => all[place]) });
    };
  });
  return {
    observers,
    regroup(runs) {
      const { scorers, ensembles, controlEnsembles, ...rest } = tally.result(set.target);
      // What was fitted differs from shape to shape, and stands in each shape's own run.
      const unfitted = { parameters: [], temperatures: undefined };
      const pooled = {
        ...rangesOf(episodesIn(planned.map(({ set }) => set))),
        ...rest,
        skipped: [],
        scorers: Object.fromEntries(
          Object.entries(scorers).map(([name, { choices: _, ...own }]) => [name, own]),
        ),
        ensembles: ensembles.map((each) => ({ ...each, ...unfitted })),
        controlEnsembles: controlEnsembles.map((each) => ({ ...each, ...unfitted })),
      };
      return { runs, pooled };
    },
  };
}

function namesOf({ scorers, ensembles }: Lineup): string[] {
  return [...scorers.map(({ name }) => name), ...ensembles.map(nameOf)];
}

function nameOf({ baseline, with: plugins, model, isControl }: PlannedEnsemble): string {
  return `${[baseline, ...plugins].join(' + ')} (${model.fusion.name}${isControl ? ', control' : ''})`;
}
