import { csvLine, type EpisodeObserver, flatten, shapeOf } from '@fewfold/core';
import { sourceOf } from '@fewfold/datasets';
import { type Answerer, ensembleOf, scorerOf } from '@fewfold/report';
import type { PlannedRun } from './planned-run.js';

/**
 * Starts a CSV with a row for every query, and gives each run's observer. A scorer that sits out a run leaves
 * its cells empty there.
 */
export function perQueryObservers(
  runs: readonly PlannedRun[],
  append: (text: string) => void,
): EpisodeObserver[] {
  const answerers = runs.map(({ plan }): Answerer[] => [
    ...plan.scorers.map((_, i) => scorerOf(plan, i)),
    ...plan.ensembles.map((_, i) => ensembleOf(plan, i)),
  ]);
  const names = [...new Set(answerers.flat().map(({ name }) => name))];
  const columns = names.flatMap((name) => [`${name} predicted`, `${name} correct`, `${name} confidence`]);
  const hasTargets = runs[0].set.target !== undefined;
  append(
    csvLine([...(hasTargets ? ['target'] : []), 'way', 'shot', 'episode', 'image', 'class', ...columns]),
  );

  return runs.map(({ set }, run) => {
    const inOrder = names.map((name) => answerers[run].find((each) => each.name === name));
    let number = 0;
    return (observed) => {
      const { episode, labels } = observed;
      const all = inOrder.map((each) => each?.answers(observed));
      const { way, shot } = set.ranges ? shapeOf(episode) : set.shape;
      const task = [set.target ?? [], way, shot, ++number].flat();
      const lines = flatten(episode.queries).map((image, row) => {
        const cells = [...task, sourceOf(image).name, episode.classes[labels[row]]];
        for (const answers of all) {
          if (!answers) cells.push('', '', '');
          else {
            const chosen = answers.chosen[row];
            const confidence = Math.round(1e6 * answers.confidence[row]) / 1e6;
            cells.push(episode.classes[chosen], Number(chosen === labels[row]), confidence);
          }
        }
        return csvLine(cells);
      });
      append(lines.join(''));
    };
  });
}
