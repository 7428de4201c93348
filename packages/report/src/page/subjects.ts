import { decisive, type Episode } from '@fewfold/core';
import type { Report } from '../contents.js';
import type { Study } from '../evidence/study.js';
import { taskName } from '../tables/task-name.js';

/** A study that the page shows in detail. */
export interface Subject {
  readonly title: string;
  readonly study: Study;
  readonly episodes: Iterable<Episode>;
}

/** Of each run, the ensembles that its verdict is about, or else its scorers. */
export function subjectsOf({ comparison, runs }: Report): Subject[] {
  return comparison.runs.flatMap((run, r) => {
    const { studies, episodes } = runs[r];
    const judged = decisive(run.ensembles).map((ensemble) => studies[run.ensembles.indexOf(ensemble)]);
    const task = runs.length > 1 ? `${taskName(run)}: ` : '';
    return (judged.length > 0 ? judged : studies).map((study) => ({
      title: task + study.title,
      study,
      episodes,
    }));
  });
}
