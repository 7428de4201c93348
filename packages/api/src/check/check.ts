import {
  type CheckResult,
  type ImageRef,
  InputError,
  named,
  runChecks,
  type Scorer,
  type Scorers,
  UnsupportedTaskError,
  writeAtomically,
} from '@fewfold/core';
import { encodePng, imageFeed, type PixelPlan, sourceOf, viewOf } from '@fewfold/vision';
import { type CommonOptions, listOf, type Names, wholeNumber } from '../workspace/options.js';
import { openWorkspace, type Workspace } from '../workspace/workspace.js';
import { checkProbes } from './probe.js';
import { trialEpisodes, trialShape } from './trial.js';

export interface CheckOptions extends CommonOptions {
  /** Default: every scorer of the configuration. */
  readonly scorer?: Names;
  /** The task to check on. Default: 4-way 2-shot, or what the scorer has baked in. */
  readonly way?: number;
  readonly shot?: number;
  /** Saves an image as the model sees it, to this PNG file. Several models get a file each. */
  readonly preview?: string;
}

export interface ScorerChecks {
  readonly name: string;
  /** No check failed, and the scorer could be built. */
  readonly passed: boolean;
  readonly checks: readonly CheckResult[];
  /** Why the scorer could not be built. */
  readonly error?: string;
}

export interface CheckReport {
  readonly version: 1;
  readonly passed: boolean;
  readonly scorers: readonly ScorerChecks[];
  /** The files that `preview` wrote. */
  readonly previews: readonly string[];
  readonly warnings: readonly string[];
}

/** Holds one scorer to the named checks that its traits call for. Pass a plug-in under test in `plugins`. */
export async function checkScorer(
  name: string,
  options: Omit<CheckOptions, 'scorer'> = {},
): Promise<ScorerChecks> {
  return (await check({ ...options, scorer: name })).scorers[0];
}

/** `checkScorer` for several. Where more than one is checked, one that cannot be built does not stop the others. */
export async function check(options: CheckOptions = {}): Promise<CheckReport> {
  if (options.way !== undefined) wholeNumber('way', options.way, 2);
  if (options.shot !== undefined) wholeNumber('shot', options.shot, 1);
  const workspace = await openWorkspace(options);
  const names =
    options.scorer === undefined ? Object.keys(workspace.config.scorers ?? {}) : listOf(options.scorer);
  if (names.length === 0) throw new InputError('there is no scorer to check. Add one with "fewfold add".');
  // What is mended after a check is a choice, so test classes come last.
  const { val, unsplit, test, train } =
    workspace.data.source === undefined ? ({} as Record<string, undefined>) : await workspace.data.dataset();
  const splits = [val, unsplit, test, train];

  const results: ScorerChecks[] = [];
  const views = new Map<string, { plan: PixelPlan; image: ImageRef }>();
  for (const name of names) {
    try {
      const scorers = workspace.scorers(trialShape({}, options));
      const scorer = await scorers.get(name);
      const { traits = {} } = scorer.model;
      const trial = trialEpisodes(splits, trialShape(traits, options), workspace.seed, traits.totalQueries);
      const checks = await runChecks({ ...trial, model: scorer.unguarded, nameOf: workspace.models.nameOf });
      checks.push(await named('probe', () => checkProbes(workspace, scorers, scorer)));
      results.push({ name, passed: checks.every(({ status }) => status !== 'failed'), checks });
      if (options.preview === undefined) continue;
      const image = trial.episodes[0].support[0][0];
      for (const [model, plan] of await plansOf(workspace, scorers, scorer))
        views.set(model, { plan, image });
    } catch (error) {
      if (names.length === 1 || !(error instanceof InputError)) throw error;
      const message = error.message.replace(`scorer "${name}": `, '');
      if (error instanceof UnsupportedTaskError)
        results.push({ name, passed: true, checks: [{ name: 'all', status: 'skipped', message }] });
      else results.push({ name, passed: false, checks: [], error: error.message });
    }
  }

  const previews: string[] = [];
  for (const [model, { plan, image }] of views) {
    const suffix = views.size > 1 ? `-${model.replace(/[^\w.-]/g, '_')}` : '';
    const path = (options.preview as string).replace(/(\.png)?$/i, `${suffix}.png`);
    writeAtomically(path, await encodePng(await viewOf(sourceOf(image), plan)));
    previews.push(path);
  }
  const passed = results.every((each) => each.passed);
  return { version: 1, passed, scorers: results, previews, warnings: workspace.reporter.warnings };
}

/** How each model of a scorer takes its pixels: its encoders, and a whole-episode graph. */
async function plansOf(
  { models }: Workspace,
  scorers: Scorers,
  scorer: Scorer,
): Promise<[string, PixelPlan][]> {
  const plans: [string, PixelPlan][] = [];
  for (const { name } of await scorers.encodersOf(scorer))
    plans.push([name, (await models.encoder(name)).inspection.wiring.plan]);
  for (const { name, type, options } of await scorers.family(scorer)) {
    if (type !== 'episode') continue;
    const input = (await models.graph(options.path as string)).inputs.find(({ shape }) => shape.length >= 4);
    plans.push([name, imageFeed(options.preprocess as string, input).plan]);
  }
  return plans;
}
