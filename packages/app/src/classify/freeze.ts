import type { Matrix } from '@fewfold/core';
import { bytesOfModel, readSource, sourceOf } from '@fewfold/vision';
import { imagesIn } from '../workspace/data.js';
import { VERSION } from '../workspace/version.js';
import type { BundleContents } from './bundle-file.js';
import type { SupportClassifier } from './support-classifier.js';

/** All that a classifier has used, so that it can be made again with nothing else at hand. */
export async function freeze(classifier: SupportClassifier): Promise<BundleContents> {
  const { scorers, scorer, models, fitted, calibration } = classifier.parts;
  const support = imagesIn(classifier.classes);
  // A plug-in may open a graph, or fit, only when it first scores.
  const queries = scorer.model.traits?.totalQueries ?? 2;
  await classifier.classify(Array.from({ length: queries }, (_, i) => support[i % support.length]));

  const family = await scorers.family(scorer);
  const encoders = await models.openedEncoders();
  const embeddings: Record<string, Matrix> = {};
  for (const encoder of encoders) {
    if (!encoder.batchStatistics) embeddings[encoder.fingerprint] = await encoder.embed(support);
  }
  const providers = new Set(family.map(({ provider }) => provider).filter(({ builtIn }) => !builtIn));
  return {
    madeBy: VERSION,
    recipes: family.map(({ name }) => scorers.recipe(name)),
    encoders: Object.fromEntries(
      Object.entries(scorers.host.config.encoders ?? {}).filter(([name]) =>
        encoders.some((each) => each.name === name),
      ),
    ),
    plugins: [...providers].map(({ plugin: { name, version } }) => ({ name, version })),
    models: (await models.openedFiles()).map(({ file, ...asked }) => ({ ...asked, ...bytesOfModel(file) })),
    fitted: [...fitted],
    task: scorers.task,
    fitSeed: scorers.host.fitSeed,
    calibration,
    classes: classifier.classes.map(({ name, images }) => ({
      name,
      images: images
        .map(sourceOf)
        .map((source) => ({ name: source.name, rotation: source.rotation, bytes: readSource(source) })),
    })),
    embeddings,
  };
}
