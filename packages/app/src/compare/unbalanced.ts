// Balanced queries flatter a transductive method, so its figure never stands without the other.
import {
  accuraciesOf,
  type ComparisonRun,
  createRandom,
  type EnsembleResult,
  embedAhead,
  type ScoringModel,
  type Transduction,
} from '@fewfold/core';
import type { Workspace } from '../workspace/workspace.js';
import { drawnSet } from './episode-sets.js';
import type { PlannedRun } from './planned-run.js';

/** That of Veilleux et al. (2021). */
const DIRICHLET = 2;

/** The run, with what its transductive scorers and ensembles, fitted as they are, do on unbalanced queries. */
export async function withUnbalanced(
  workspace: Workspace,
  { set, plan }: PlannedRun,
  run: ComparisonRun,
): Promise<ComparisonRun> {
  const { shape } = set;
  const models = [...plan.scorers, ...plan.ensembles]
    .map(({ model }) => model)
    .filter(({ traits }) => traits?.transductive);
  if (models.length === 0 || !isBalanced(set)) return run;
  if (set.ranges) {
    workspace.reporter.warn(
      'these tasks have as many queries in every class, which makes a transductive scorer look better than it is. To see by how much, run a fixed --way and --shot.',
    );
    return run;
  }
  const classes = set.classes().filter(({ images }) => images.length >= shape.shot + shape.query);
  // With no image to spare, as in Lake's runs, there is only one way to share the queries out.
  if (classes.length < shape.way || classes.every(({ images }) => images.length === shape.shot + shape.query))
    return run;
  const unbalanced = drawnSet(classes, { ...shape, dirichlet: DIRICHLET }, set.count, workspace);
  await embedAhead(plan.built, unbalanced.images());
  const progress = workspace.reporter.progress('unbalanced episodes', set.count);
  const random = createRandom(workspace.seed, 'query order');
  const accuracies = await accuraciesOf(models, unbalanced, random, progress);

  const figureOf = (model?: ScoringModel): Transduction => {
    const accuracy = model && accuracies[models.indexOf(model)];
    return accuracy ? { unbalanced: { dirichlet: DIRICHLET, ...accuracy } } : {};
  };
  const amended = (results: readonly EnsembleResult[], isControl: boolean) =>
    results.map((result) => {
      const planned = plan.ensembles.find(
        (each) =>
          each.isControl === isControl &&
          each.baseline === result.baseline &&
          each.with === result.with &&
          each.model.fusion.name === result.fusion,
      );
      return { ...result, ...figureOf(planned?.model) };
    });
  return {
    ...run,
    scorers: Object.fromEntries(
      plan.scorers.map(({ name, model }) => [name, { ...run.scorers[name], ...figureOf(model) }]),
    ),
    ensembles: amended(run.ensembles, false),
    controlEnsembles: amended(run.controlEnsembles, true),
  };
}

function isBalanced(set: PlannedRun['set']): boolean {
  for (const { queries } of set) if (queries.some(({ length }) => length !== queries[0].length)) return false;
  return set.shape.dirichlet === undefined;
}
