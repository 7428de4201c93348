// A CSV with a row for every query. It is too large to hold, so it is written as the episodes are scored.
import { closeSync, mkdirSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { csvLine, fileFault, flatten, InputError, moveIntoPlace, shapeOf } from '@fewfold/core';
import { sourceOf } from '@fewfold/datasets';
import { type Answerer, ensembleOf, scorerOf } from '@fewfold/report';
import { isStream, placeOf } from '../workspace/output-paths.js';
import type { PlannedRun } from './lineup.js';

/**
 * The file is called FILE.partial until `measure` has succeeded. An earlier file is kept till then, and what a killed
 * run leaves behind is replaced by the next.
 */
export async function withPerQuery<Result>(
  path: string,
  runs: readonly PlannedRun[],
  measure: () => Promise<Result>,
): Promise<Result> {
  const attempt = <T>(action: () => T): T => {
    try {
      return action();
    } catch (cause) {
      throw new InputError(`cannot write ${path}: ${fileFault(cause)}.`, { cause });
    }
  };
  const target = placeOf(path);
  const partial = isStream(path) ? undefined : `${target}.partial`;
  const file = attempt(() => {
    if (partial) mkdirSync(dirname(partial), { recursive: true });
    return openSync(partial ?? path, 'w');
  });
  const fill = async () => {
    observe(runs, (text) => attempt(() => writeFileSync(file, text)));
    return measure();
  };
  try {
    const result = await fill().finally(() => closeSync(file));
    if (partial) attempt(() => moveIntoPlace(partial, target));
    return result;
  } finally {
    if (partial) rmSync(partial, { force: true });
  }
}

/** Writes the header now, and each episode's rows as it is scored. A scorer that sits out a run has empty cells. */
function observe(runs: readonly PlannedRun[], append: (text: string) => void): void {
  const answerers = runs.map(({ plan }): Answerer[] => [
    ...plan.scorers.map((_, i) => scorerOf(plan, i)),
    ...plan.ensembles.map((_, i) => ensembleOf(plan, i)),
  ]);
  const names = [...new Set(answerers.flat().map(({ name }) => name))];
  const columns = names.flatMap((name) => [`${name} predicted`, `${name} correct`, `${name} confidence`]);
  const first = runs[0].set.target === undefined ? [] : ['target'];
  append(csvLine([...first, 'way', 'shot', 'episode', 'image', 'class', ...columns]));

  for (const [run, { set, observers }] of runs.entries()) {
    const inOrder = names.map((name) => answerers[run].find((each) => each.name === name));
    let number = 0;
    observers.push((observed) => {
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
    });
  }
}
