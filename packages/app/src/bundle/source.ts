// A bundle as a source of scorers, with its support set. It reads no other file and fits nothing.
import {
  frozenState,
  InputError,
  type Recipe,
  type Registry,
  type Reporter,
  validateOptions,
} from '@fewfold/core';
import { modelFromBytes } from '@fewfold/vision';
import { type Parts, SupportClassifier } from '../classifier/support-classifier.js';
import { compose, type Source } from '../compose.js';
import { warnOfIdle } from '../options/check-options.js';
import type { RunOptions } from '../options/common.js';
import { type Settings, settingsOf } from '../options/settings.js';
import { readBundle } from './bundle-file.js';
import type { BundleContents, StoredRecipe } from './format.js';
import { restoreSupport } from './support.js';

const IDLE = ['config', 'data', 'fitSeed', 'cacheDir', 'fast', 'unlabelled'];

/** The classifier in a bundle's file or bytes. */
export async function classifierFromBundle(
  file: string | URL | Uint8Array,
  options: RunOptions,
): Promise<SupportClassifier> {
  const [settings, contents] = [await settingsOf(options), await readBundle(file)];
  requirePlugins(contents, settings);
  const { classes, embeddings } = restoreSupport(contents);
  const fitted = new Map(contents.fitted);
  const source: Source = {
    stores: { embeddings, inspections: new Map(contents.inspections) },
    config: { version: 1, encoders: contents.encoders },
    recipes: (registry) => contents.recipes.map((stored) => recipeFrom(stored, registry)),
    plugins: [],
    fitSeed: contents.fitSeed,
    fitted: frozenState(fitted),
    async locate(path, revision) {
      const model = contents.models.find((each) => each.path === path && each.revision === revision);
      if (!model) throw new InputError(`the bundle has no model "${path}".`);
      return modelFromBytes(path, model);
    },
  };
  const { models, scorers: scorersFor } = await compose(source, settings);
  const scorers = scorersFor(contents.task);
  const scorer = await scorers.get(contents.recipes[0].name);
  const support = 'support' in contents ? contents.support : undefined;
  const parts: Parts = {
    scorers,
    scorer,
    models,
    fitted,
    calibration: contents.calibration,
    knownScores: support?.knownScores,
    isTrainSet: support?.isTrainSet ?? false,
    hasPhotos: !support,
  };
  return SupportClassifier.adapt(parts, classes);
}

/** For a command that takes either a bundle or a support set. `idle` has its own options that a bundle ignores. */
export function checkOrigin(
  options: { bundle?: string; support?: string; scorer?: unknown; reporter: Reporter },
  idle: readonly string[] = [],
): void {
  const { bundle, support, scorer } = options;
  if (bundle === undefined && support === undefined)
    throw new InputError('give the classes with --support DIR, or a --bundle.');
  if (bundle === undefined) return;
  if (support !== undefined || scorer !== undefined)
    throw new InputError(
      'a bundle has its own scorer and classes, so --scorer and --support cannot be given with it.',
    );
  warnOfIdle(options, [...IDLE, ...idle], 'on a bundle');
}

function requirePlugins(contents: BundleContents, { plugins, reporter }: Settings): void {
  for (const { name, version } of contents.plugins) {
    const passed = plugins.find(({ plugin }) => plugin.name === name)?.plugin;
    if (!passed) {
      throw new InputError(
        `the bundle needs the plug-in "${name}", and a bundle never imports code. Pass it in "plugins", or ` +
          'with --plugin MODULE.',
      );
    }
    if (passed.version !== version)
      reporter.warn(`the bundle was made with version ${version} of "${name}", not ${passed.version}.`);
  }
}

/** An option that a later release adds gets its default here. */
function recipeFrom(
  { name, type, role, options, flip, modifiers }: StoredRecipe,
  { types }: Registry,
): Recipe {
  const schema = types.get(type)?.options;
  if (!schema)
    throw new InputError(`the bundle needs the scorer type "${type}". Upgrade fewfold or the plug-in.`);
  const complete = validateOptions(schema, options, `the bundle's scorer "${name}"`);
  return { name, type, role, options: complete, modifiers: modifiers ?? (flip ? ['flip'] : []) };
}
