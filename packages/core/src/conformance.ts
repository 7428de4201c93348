// Named checks that any scorer can be held to, chosen by its traits.

import { accuraciesOf } from './comparison/run-comparison.js';
import { faultInScores } from './container/guard.js';
import { silentReporter } from './context.js';
import type { ImageRef, ScoringModel, Task } from './contracts.js';
import { type Episode, supportSet, taskOf } from './episodes/episodes.js';
import { scoreTask } from './episodes/score-episodes.js';
import { messageOf } from './errors.js';
import { type Matrix, matrix, rowsOf, stack } from './numeric/matrix.js';
import { createRandom } from './numeric/random.js';

export interface CheckResult {
  readonly name: string;
  readonly status: 'passed' | 'failed' | 'skipped';
  /** What was found, and what to do about it. */
  readonly message?: string;
}

export type Finding = Omit<CheckResult, 'name'>;

export interface CheckSubject {
  readonly model: ScoringModel;
  /** At least two, of one shape. */
  readonly episodes: readonly Episode[];
  /** False for made-up images, on which accuracy means nothing. */
  readonly isRealData: boolean;
  nameOf(image: ImageRef): string;
}

/** `task` is the first episode, and `scores` the model's answer to it. */
type Check = (subject: CheckSubject & { readonly task: Task; readonly scores: Matrix }) => Promise<Finding>;

const passed: Finding = { status: 'passed' };
const failed = (message: string): Finding => ({ status: 'failed', message });
const skipped = (message: string): Finding => ({ status: 'skipped', message });

const CHECKS: Record<string, Check> = {
  async repeatable({ model, episodes, task, scores }) {
    const classifier = await model.adapt(task.support);
    await scoreTask(model, taskOf(episodes[1]));
    return compareScores(
      await classifier.score(task.queries),
      scores,
      'a task scores differently the second time',
      "Export in evaluation mode, take randomness from the context, and keep a task's state out of the model.",
    );
  },

  async 'class-order'({ model, episodes, task, scores }) {
    if (model.traits?.orderSensitive) return skipped('the order of its support images matters by design');
    const [first, ...rest] = episodes[0].support;
    const rotated = await scoreTask(model, { ...task, support: supportSet([...rest, first]) });
    const { rows, cols, data } = scores;
    return compareScores(
      rotated,
      matrix(rows, cols, (row, col) => data[row * cols + ((col + 1) % cols)]),
      'permuting the classes does not just permute the columns',
      'For a whole-episode graph, check "order". If the model really depends on it, declare "orderSensitive".',
    );
  },

  async 'query-independence'({ model, task, scores }) {
    if (model.traits?.transductive) return skipped('its queries affect each other by design');
    const classifier = await model.adapt(task.support);
    const alone: Float32Array[] = [];
    for (const query of task.queries) alone.push((await classifier.score([query])).data.slice());
    return compareScores(
      stack(alone),
      scores,
      'a query scores differently alone and in a batch',
      'If the model normalises by its batch, set "batchStatistics": true (in a plug-in, the trait "transductive").',
    );
  },

  async 'score-kind'({ model: { scoreKind }, scores }) {
    const bounded = scores.data.every((score) => score >= -1e-3 && score <= 1.001);
    const sumToOne =
      bounded && rowsOf(scores).every((row) => Math.abs(row.reduce((a, b) => a + b) - 1) < 0.005);
    const looksLike = sumToOne ? 'probabilities' : bounded ? 'similarities' : 'logits';
    const fits = { logits: !sumToOne, probabilities: sumToOne, similarities: bounded }[scoreKind];
    return fits
      ? passed
      : failed(`it declares ${scoreKind}, but its scores look like ${looksLike}. Change "scoreKind".`);
  },

  async 'above-chance'({ model, episodes, isRealData }) {
    if (!isRealData) return skipped('it needs a dataset with enough classes and images');
    const progress = silentReporter.progress('episodes', episodes.length);
    const [{ accuracy, ci95 }] = await accuraciesOf(
      [model],
      episodes,
      createRandom(0, 'query order'),
      progress,
    );
    const way = episodes[0].classes.length;
    const found = `${(100 * accuracy).toFixed(1)}% at ${way}-way ${episodes[0].support[0].length}-shot`;
    // Twice the 95% half-width, so that a scorer at chance does not pass by luck.
    if (accuracy - 2 * ci95 > 1 / way) return { status: 'passed', message: found };
    return failed(
      `${found} is not clearly above chance, ${(100 / way).toFixed(1)}%. Look at --preview, and check the ` +
        'polarity ("invert"), "mean" and "std", and that higher scores mean closer.',
    );
  },

  async 'fast-path'({ model, episodes }) {
    if (!model.scoreTasks) return skipped('it has no "scoreTasks" method, which is optional');
    const tasks = episodes.slice(0, 3).map(taskOf);
    const fast = await model.scoreTasks(tasks);
    const plain: Matrix[] = [];
    for (const task of tasks) plain.push(await scoreTask(model, task));
    const [a, b] = [fast, plain].map((all) => stack(all.flatMap(rowsOf)));
    return compareScores(a, b, '"scoreTasks" differs from "adapt" and "score"', 'They must agree.');
  },
};

export async function runChecks(subject: CheckSubject): Promise<CheckResult[]> {
  const task = taskOf(subject.episodes[0]);
  let scores = matrix(0, 0);
  const shape = await named('shape', async () => {
    const answer = await scoreTask(subject.model, task);
    const fault = faultInScores(answer, task, subject.nameOf);
    if (fault) return failed(fault);
    scores = stack(rowsOf(answer)); // a copy, in case the model reuses its buffer
    return passed;
  });
  const results = [shape];
  for (const [name, check] of Object.entries(CHECKS)) {
    const run = async () =>
      shape.status === 'passed' ? check({ ...subject, task, scores }) : skipped('"shape" failed');
    results.push(await named(name, run));
  }
  return results;
}

/** Whatever a check throws is its failure. */
export async function named(name: string, check: () => Promise<Finding>): Promise<CheckResult> {
  return { name, ...(await check().catch((error) => failed(messageOf(error)))) };
}

/** Passes when every value is within tolerance × (1 + |expected|), or less where all the values are small. */
export function compareScores(
  found: Matrix,
  expected: Matrix,
  fault: string,
  advice: string,
  tolerance = 0.002,
): Finding {
  if (found.rows !== expected.rows || found.cols !== expected.cols) {
    return failed(
      `${fault}: the shape is [${found.rows}, ${found.cols}], not [${expected.rows}, ${expected.cols}]. ${advice}`,
    );
  }
  const scale = Math.min(
    1,
    expected.data.reduce((most, value) => Math.max(most, Math.abs(value)), 0),
  );
  const at = expected.data.findIndex(
    (value, i) => !(Math.abs(found.data[i] - value) <= tolerance * (scale + Math.abs(value))),
  );
  if (at < 0) return passed;
  return failed(
    `${fault}: ${found.data[at].toPrecision(4)} against ${expected.data[at].toPrecision(4)}. ${advice}`,
  );
}
