import type { ImageRef, ScoringModel, SupportSet, Task, TaskClassifier, Traits } from '../contracts.js';
import { scoreTasks } from '../episodes/score-episodes.js';
import { InputError, UnsupportedTaskError } from '../errors.js';
import type { GraphValue, GraphWriter } from '../graph-writer.js';
import type { Matrix } from '../numeric/matrix.js';
import { byClass } from '../numeric/vectors.js';
import { attributeErrors, type ErrorSource } from './attribute-errors.js';

const SCORE_KINDS = ['logits', 'probabilities', 'similarities'];

/** The model behind checks of its contract, so that a wrong answer is an error and never a prediction. */
export function guard(
  model: ScoringModel,
  source: ErrorSource,
  nameOf: (image: ImageRef) => string,
): ScoringModel {
  if (typeof model?.adapt !== 'function' || !SCORE_KINDS.includes(model.scoreKind)) {
    throw new InputError(
      `"create" must return { scoreKind, adapt }, with a scoreKind of ${SCORE_KINDS.join(', ')}.`,
    );
  }
  const { scoreKind, traits = {} } = model;
  const checked = (scores: Matrix, task: Task): Matrix => {
    const fault = faultInScores(scores, task, nameOf);
    if (fault) throw new InputError(fault);
    if (scoreKind !== 'logits' && scores.data.some((score) => score < -1e-3 || score > 1.001)) {
      throw new InputError(`it declares ${scoreKind}, but has scores outside [0, 1]. Are they logits?`);
    }
    // Scores are kept for other ensembles, and a third party may write to its buffer again.
    return source.plugin ? { rows: scores.rows, cols: scores.cols, data: scores.data.slice() } : scores;
  };
  const scoreBlock = async (tasks: readonly Task[]): Promise<Matrix[]> => {
    for (const { support, queries } of tasks) requireTask(traits, support, queries.length);
    const results = await scoreTasks(model, tasks);
    return tasks.map((task, i) => checked(results?.[i], task));
  };
  return {
    scoreKind,
    traits,
    scoreTasks: (tasks) => attributeErrors(source, () => scoreBlock(tasks)),
    adapt: (support) =>
      attributeErrors(source, async () => {
        requireTask(traits, support);
        const classifier = await model.adapt(support);
        return {
          score: (queries) =>
            attributeErrors(source, async () => {
              requireTask(traits, support, queries.length);
              return checked(await classifier.score(queries), { support, queries });
            }),
          toGraph: (graph) => attributeErrors(source, () => written(classifier, traits, graph)),
        };
      }),
  };
}

async function written(classifier: TaskClassifier, traits: Traits, graph: GraphWriter): Promise<GraphValue> {
  // First, so that an ensemble's member or an encoder can give the nearer reason.
  const scores = await classifier.toGraph?.(graph);
  if (traits.transductive) {
    throw new InputError(
      'it cannot be exported, because its answer for one image depends on the others in the batch: it is ' +
        'transductive, or uses batch statistics.',
    );
  }
  if (!classifier.toGraph) throw new InputError('it cannot be exported, because its type has no "toGraph".');
  if (typeof scores !== 'string') throw new InputError('"toGraph" must return a value of the graph.');
  return scores;
}

/** What is wrong with the shape or the values of a task's scores, if anything. */
export function faultInScores(
  scores: Matrix,
  { support, queries }: Task,
  nameOf: (image: ImageRef) => string,
): string | undefined {
  if (!(scores?.data instanceof Float32Array)) {
    return 'it must return a matrix, { rows, cols, data: Float32Array }. Make one with matrix(rows, cols, value).';
  }
  const { rows, cols, data } = scores;
  if (rows !== queries.length || cols !== support.way || data.length !== rows * cols) {
    const count = data.length === rows * cols ? '' : ` with ${data.length} values`;
    return `it returned scores of shape [${rows}, ${cols}]${count} for ${queries.length} queries and ${support.way} classes.`;
  }
  for (let i = 0; i < data.length; i++) {
    if (!Number.isFinite(data[i]))
      return `it returned ${data[i]} for image ${nameOf(queries[Math.floor(i / cols)])}.`;
  }
  return undefined;
}

/** Why a scorer with these traits cannot run a task with these shots per class, if it cannot. */
export function refusal(traits: Traits, shots: readonly number[], totalQueries?: number): string | undefined {
  const unequal = shots.some((shot) => shot !== shots[0]);
  const shot = unequal ? 'unequal shots' : `${shots[0]}-shot`;
  if (traits.way !== undefined && traits.way !== shots.length) {
    return `it runs ${traits.way}-way tasks only, not ${shots.length}-way.`;
  }
  if (traits.shot !== undefined && (unequal || traits.shot !== shots[0])) {
    return `it runs ${traits.shot}-shot tasks only, not ${shot}.`;
  }
  if (traits.equalShots && unequal) return 'it needs the same number of support images in every class.';
  if (
    traits.totalQueries !== undefined &&
    totalQueries !== undefined &&
    traits.totalQueries !== totalQueries
  ) {
    return `it takes exactly ${traits.totalQueries} queries at a time, not ${totalQueries}.`;
  }
  return undefined;
}

function requireTask(traits: Traits, support: SupportSet, totalQueries?: number): void {
  if (!(traits.way || traits.shot || traits.equalShots || traits.totalQueries)) return;
  const shots = byClass(support.images, support).map(({ length }) => length);
  const reason = refusal(traits, shots, totalQueries);
  if (reason) throw new UnsupportedTaskError(reason);
}
