// An episode file of mixed shapes gives a run for each shape and a pooled one, from one scoring of its episodes.
import {
  type Comparison,
  type ComparisonRun,
  type Lineup,
  listSome,
  memo,
  type PlannedEnsemble,
  pick,
  type Reporter,
  RunTally,
  shapeOf,
  type TaskShape,
} from '@fewfold/core';
import { episodesIn, rangesOf, runKeyOf } from './episode-sets.js';
import type { PlannedRun } from './lineup.js';

type Regroup = (measured: readonly ComparisonRun[]) => Pick<Comparison, 'runs' | 'pooled'>;

/** Observes the runs, and gives the function to call once they are measured. Nothing where the file has one shape. */
export function regroupingOf(planned: readonly PlannedRun[], reporter: Reporter): Regroup | undefined {
  if (planned[0].set.ranges) return splitByShape(planned[0]);
  return planned.length > 1 ? pool(planned, reporter) : undefined;
}

/** For many shapes, which are fitted for once and scored as one run. */
function splitByShape({ set, plan, observers }: PlannedRun): Regroup {
  const groups = new Map<string, { shape: TaskShape; tally: RunTally }>();
  observers.push(({ episode, labels, scores, fused }) => {
    const { tally } = memo(groups, runKeyOf(episode), () => ({
      shape: shapeOf(episode),
      tally: new RunTally(plan),
    }));
    tally.add({ episode, labels, scores: [...scores, ...fused] });
  });
  return ([pooled]) => {
    const runs = [...groups.values()].map(({ shape, tally }) => ({
      ...shape,
      fittedFor: pooled.fittedFor,
      skipped: plan.skipped,
      ...tally.result(set.target),
    }));
    return { runs, pooled };
  };
}

/** For a few shapes, each with a fit of its own. Only what ran on all of them can be pooled. */
function pool(planned: readonly PlannedRun[], reporter: Reporter): Regroup | undefined {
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
  for (const [i, { observers }] of planned.entries()) {
    const places = namesOf(shared).map((name) => names[i].indexOf(name));
    observers.push(({ episode, labels, scores, fused }) => {
      const all = [...scores, ...fused];
      tally.add({ episode, labels, scores: pick(all, places) });
    });
  }
  return (runs) => {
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
  };
}

function namesOf({ scorers, ensembles }: Lineup): string[] {
  return [...scorers.map(({ name }) => name), ...ensembles.map(nameOf)];
}

function nameOf({ baseline, with: plugins, model, isControl }: PlannedEnsemble): string {
  return `${[baseline, ...plugins].join(' + ')} (${model.fusion.name}${isControl ? ', control' : ''})`;
}
