import { type Episode, memo, type Scorer, type Scorers, type TaskShape } from '@fewfold/core';
import type { EpisodeSet } from './episode-sets.js';
import { type Plan, planRun } from './lineup.js';
import type { Selection } from './selection.js';

/** One run of a comparison, with everything fitted and no test episode scored yet. */
export interface PlannedRun {
  readonly set: EpisodeSet;
  readonly scorers: Scorers;
  readonly plan: Plan;
}

/** Fits once for each shape of task, however many targets share it. */
export async function planRuns(
  sets: readonly EpisodeSet[],
  selection: Selection,
  scorersFor: (task: TaskShape) => Scorers,
): Promise<PlannedRun[]> {
  const fits = new Map<string, Promise<Omit<PlannedRun, 'set'>>>();
  const planned: PlannedRun[] = [];
  for (const set of sets) {
    const fit = memo(fits, JSON.stringify(set.shape), async () => {
      const scorers = scorersFor(set.shape);
      const plan = await planRun(scorers, selection, sampleOf(set));
      return { scorers, plan };
    });
    planned.push({ set, ...(await fit) });
  }
  return planned;
}

/** The scorers of a plan, and all that they use. */
export async function everyScorer({ built }: Plan): Promise<Scorer[]> {
  return (await Promise.all(built.map((scorer) => scorer.family()))).flat();
}

/** An episode that shows which scorers can run the set. Of unequal tasks, that is one with a way and shots of its own. */
function sampleOf(set: EpisodeSet): Episode {
  for (const episode of set.ranges ? set : []) {
    const shots = episode.support.map(({ length }) => length);
    if (shots.length !== set.shape.way && new Set(shots).size > 1) return episode;
  }
  const [first] = set;
  return first;
}
