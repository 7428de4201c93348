import {
  type CheckResult,
  entryOf,
  InputError,
  type Layer,
  named,
  runChecks,
  type Scorer,
  supportSet,
  UnsupportedTaskError,
} from '@fewfold/core';
import { optionsChecker } from '../options/check-options.js';
import { COMMON, type CommandResult, type CommonOptions, listOf } from '../options/common.js';
import { count, names, type OptionsOf, text } from '../options/rules.js';
import { openWorkspace, type Workspace } from '../workspace/workspace.js';
import { episodesToCheck, shapeToCheck } from './episodes.js';
import { checkGraph } from './graph.js';
import { plansOf, type View, writePreviews } from './preview.js';
import { checkProbes } from './probe.js';

const CHECK = {
  /** Default: every scorer of the configuration. */
  scorer: names,
  /** The task to check on. Default: 4-way 2-shot, or what the scorer has baked in. */
  way: count(2, 100_000),
  shot: count(1, 100_000),
  /** Saves an image as the model sees it, to this PNG file. Several models get a file each. */
  preview: text,
};

export interface CheckOptions extends CommonOptions, OptionsOf<typeof CHECK> {}

const checkOptions = optionsChecker<CheckOptions>('check', { ...COMMON, ...CHECK });

export interface ScorerChecks {
  readonly name: string;
  /** No check failed, and the scorer could be built. */
  readonly passed: boolean;
  readonly checks: readonly CheckResult[];
  /** Why the scorer could not be built. */
  readonly error?: string;
}

export interface CheckReport extends CommandResult {
  readonly passed: boolean;
  readonly scorers: readonly ScorerChecks[];
  /** By encoder, the inner layers that its `output` may name. */
  readonly layers: Readonly<Record<string, readonly Pick<Layer, 'name' | 'shape'>[]>>;
  /** The files that `preview` wrote. */
  readonly previews: readonly string[];
}

/** Holds one scorer to the named checks that its traits call for. Pass a plug-in under test in `plugins`. */
export async function checkScorer(
  name: string,
  options: Omit<CheckOptions, 'scorer'> = {},
): Promise<ScorerChecks> {
  return (await check({ ...options, scorer: name })).scorers[0];
}

/** `checkScorer` for several. Where more than one is checked, one that cannot be built does not stop the others. */
export async function check(given: CheckOptions = {}): Promise<CheckReport> {
  const options = checkOptions(given);
  const workspace = await openWorkspace(options);
  const names =
    options.scorer === undefined ? Object.keys(workspace.config.scorers ?? {}) : listOf(options.scorer);
  if (names.length === 0) throw new InputError('there is no scorer to check. Add one with "fewfold add".');

  const scorers: ScorerChecks[] = [];
  const views = new Map<string, View>();
  for (const name of names) {
    try {
      const checks = await checksOf(workspace, name, options, views);
      scorers.push({ name, passed: checks.every(({ status }) => status !== 'failed'), checks });
    } catch (error) {
      if (names.length === 1 || !(error instanceof InputError)) throw error;
      scorers.push({ name, passed: false, checks: [], error: error.message });
    }
  }
  const previews = options.preview === undefined ? [] : await writePreviews(options.preview, views);
  const layers: [string, CheckReport['layers'][string]][] = [];
  for (const name of views.keys()) {
    if (!entryOf(workspace.config.encoders, name)) continue;
    const found = await (await workspace.models.encoder(name)).layers();
    layers.push([name, found.map(({ name, shape }) => ({ name, shape }))]);
  }
  const passed = scorers.every((each) => each.passed);
  return {
    version: 1,
    passed,
    scorers,
    layers: Object.fromEntries(layers),
    previews,
    warnings: workspace.reporter.warnings,
  };
}

/** Also adds to `views` what each of the scorer's models sees. */
async function checksOf(
  workspace: Workspace,
  name: string,
  options: CheckOptions,
  views: Map<string, View>,
): Promise<CheckResult[]> {
  const { data, seed, models, reporter } = workspace;
  const scorers = workspace.scorers(shapeToCheck({}, options));
  let scorer: Scorer;
  try {
    scorer = await scorers.get(name);
  } catch (error) {
    const { encoder } = scorers.recipe(name).options;
    if (!(error instanceof UnsupportedTaskError) || typeof encoder !== 'string') throw error;
    // It lacks something, such as training data. Its encoder can still be checked, under a scorer that needs none.
    const standIn = scorers.registry.standInFor(encoder);
    reporter.warn(`${error.message} Checking its encoder alone, as "${standIn}".`);
    scorer = await scorers.get(standIn);
  }
  // What is mended after a check is a choice, so test classes come late.
  const dataset = data.source === undefined ? undefined : await data.dataset();
  const splits = [dataset?.val, dataset?.unsplit, dataset?.test, dataset?.train];
  const { traits = {} } = scorer.model;
  const subject = episodesToCheck(splits, shapeToCheck(traits, options), seed, traits.totalQueries);
  const image = subject.episodes[0].support[0][0];
  for (const [model, plan] of await plansOf(workspace, scorer)) views.set(model, { plan, image });
  return [
    ...(await runChecks({ ...subject, model: scorer.unguarded, nameOf: models.nameOf })),
    await named('graph', () => checkGraph(workspace, scorer, supportSet(subject.episodes[0].support))),
    await named('probe', () => checkProbes(workspace, scorer)),
  ];
}
