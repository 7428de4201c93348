import {
  entryOf,
  frozenState,
  InputError,
  type Resources,
  rowsOf,
  Scorers,
  validateOptions,
} from '@fewfold/core';
import {
  digestOf,
  type EmbeddingStore,
  imageFromSource,
  ModelResources,
  modelFromBytes,
} from '@fewfold/vision';
import { imagesIn } from '../workspace/data.js';
import { collecting, type RunOptions, threadsOf } from '../workspace/options.js';
import { registryWith } from '../workspace/plugins.js';
import type { BundleContents } from './bundle-file.js';
import { SupportClassifier } from './support-classifier.js';

/** A bundle's classifier. It reads no file and fits nothing. */
export async function thaw(contents: BundleContents, options: RunOptions): Promise<SupportClassifier> {
  const { encoders, task, fitSeed, calibration } = contents;
  const [threads, reporter] = [threadsOf(options), collecting(options.reporter)];
  for (const { name, version } of contents.plugins) {
    const passed = options.plugins?.find((plugin) => plugin.name === name);
    if (!passed) {
      throw new InputError(
        `the bundle needs the plug-in "${name}", and a bundle never imports code. Pass it in "plugins", or ` +
          'with --plugin MODULE.',
      );
    }
    if (passed.version !== version)
      reporter.warn(`the bundle was made with version ${version} of "${name}", not ${passed.version}.`);
  }
  const registry = await registryWith(options.plugins);
  // An option that a later release adds gets its default here.
  const recipes = contents.recipes.map((recipe) => {
    const type = registry.types.get(recipe.type);
    if (!type)
      throw new InputError(
        `the bundle needs the scorer type "${recipe.type}". Upgrade fewfold or the plug-in.`,
      );
    return {
      ...recipe,
      options: validateOptions(type.options, recipe.options, `the bundle's scorer "${recipe.name}"`),
    };
  });

  const classes = contents.classes.map(({ name, images }) => ({
    name,
    images: images.map((image) => imageFromSource({ kind: 'bytes', ...image })),
  }));
  const digests = imagesIn(classes).map(digestOf);
  const embeddings = (fingerprint: string): EmbeddingStore => {
    const stored = entryOf(contents.embeddings, fingerprint);
    const byDigest = new Map(stored && rowsOf(stored).map((row, i) => [digests[i], row]));
    return {
      readOnly: true,
      read: (wanted) => wanted.map((digest) => byDigest.get(digest)),
      add() {},
      flush() {},
    };
  };
  const locate = async (path: string, revision?: string) => {
    const model = contents.models.find((each) => each.path === path && each.revision === revision);
    if (!model) throw new InputError(`the bundle has no model "${path}".`);
    return modelFromBytes(path, model);
  };
  const device = options.device ?? 'cpu';
  const models = new ModelResources({ encoders, threads, device, reporter, stores: { embeddings }, locate });
  const resources: Resources = { ...models, split: async () => undefined, splitFingerprint: async () => '' };

  const fitted = new Map(contents.fitted);
  const config = { version: 1, encoders } as const;
  const scorers = new Scorers(
    { config, recipes, registry, resources, fitted: frozenState(fitted), reporter, fitSeed, threads },
    task,
  );
  const scorer = await scorers.get(recipes[0].name);
  return SupportClassifier.adapt({ scorers, scorer, models, fitted, calibration }, classes);
}
