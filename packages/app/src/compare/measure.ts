// Scores the test episodes. Balanced queries flatter a transductive method, so its figure never stands without one on
// unbalanced queries.
import {
  accuraciesOf,
  type ComparisonRun,
  createRandom,
  type EnsembleResult,
  embedAhead,
  runComparison,
  type ScoringModel,
  type Transduction,
} from '@fewfold/core';
import type { Workspace } from '../workspace/workspace.js';
import { classesOf, drawnSet, type EpisodeSet } from './episode-sets.js';
import type { PlannedRun } from './lineup.js';

/** That of Veilleux et al. (2021). */
const DIRICHLET = 2;

export async function measure(workspace: Workspace, runs: readonly PlannedRun[]): Promise<ComparisonRun[]> {
  const results: ComparisonRun[] = [];
  for (const run of runs) {
    const { set, plan, observers } = run;
    const { shape, ranges, count, target } = set;
    await embedAhead(plan.built, set.images());
    const random = createRandom(workspace.seed, 'query order');
    const settings = { ...workspace.reporter, count, random, target, observers };
    const result = {
      ...(ranges ? { ...ranges, fittedFor: shape } : shape),
      skipped: plan.skipped,
      ...(await runComparison(plan, set, settings)),
    };
    results.push(await withUnbalanced(workspace, run, result));
  }
  return results;
}

/** The result, with what its transductive scorers and ensembles, fitted as they are, do on unbalanced queries. */
async function withUnbalanced(
  workspace: Workspace,
  { set, plan }: PlannedRun,
  result: ComparisonRun,
): Promise<ComparisonRun> {
  const models = [...plan.scorers, ...plan.ensembles]
    .map(({ model }) => model)
    .filter(({ traits }) => traits?.transductive);
  const unbalanced = models.length > 0 && unbalancedLike(set, workspace);
  if (!unbalanced) return result;
  await embedAhead(plan.built, unbalanced.images());
  const progress = workspace.reporter.progress('unbalanced episodes', set.count);
  const random = createRandom(workspace.seed, 'query order');
  const accuracies = await accuraciesOf(models, unbalanced, random, progress);

  const figureOf = (model?: ScoringModel): Transduction => {
    const accuracy = model && accuracies[models.indexOf(model)];
    return accuracy ? { unbalanced: { dirichlet: DIRICHLET, ...accuracy } } : {};
  };
  // A result has the very list of members that was planned, and no two ensembles share one.
  const amend = (each: EnsembleResult) => {
    const planned = plan.ensembles.find((other) => other.with === each.with);
    return { ...each, ...figureOf(planned?.model) };
  };
  return {
    ...result,
    scorers: Object.fromEntries(
      plan.scorers.map(({ name, model }) => [name, { ...result.scorers[name], ...figureOf(model) }]),
    ),
    ensembles: result.ensembles.map(amend),
    controlEnsembles: result.controlEnsembles.map(amend),
  };
}

/** Nothing where the set is unbalanced already, or cannot be made so. */
function unbalancedLike(set: EpisodeSet, workspace: Workspace): EpisodeSet | undefined {
  const { shape, count, ranges } = set;
  if (!isBalanced(set)) return;
  if (ranges) {
    workspace.reporter.warn(
      'these tasks have as many queries in every class, which makes a transductive scorer look better than it is. To see by how much, run a fixed --way and --shot.',
    );
    return;
  }
  const needed = shape.shot + shape.query;
  const classes = classesOf(set).filter(({ images }) => images.length >= needed);
  // With no image to spare, as in Lake's runs, there is only one way to share the queries out.
  const hasSpare = classes.some(({ images }) => images.length > needed);
  if (classes.length < shape.way || !hasSpare) return;
  return drawnSet(classes, { ...shape, dirichlet: DIRICHLET }, count, workspace);
}

function isBalanced(set: EpisodeSet): boolean {
  for (const { queries } of set) {
    if (queries.some(({ length }) => length !== queries[0].length)) return false;
  }
  return set.shape.dirichlet === undefined;
}
