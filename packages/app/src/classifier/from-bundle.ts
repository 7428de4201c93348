import { type FittedState, frozenState, InputError } from '@fewfold/core';
import { readBundle } from '../bundle/bundle-file.js';
import type { BundleContents } from '../bundle/format.js';
import { bundleSource } from '../bundle/source.js';
import { compose } from '../compose.js';
import type { RunOptions } from '../options/common.js';
import { type Settings, settingsOf } from '../options/settings.js';
import { fitClassifier, type ScorerSource } from './fit.js';
import { lookAlikesIn, ownEncoder } from './look-alikes.js';
import { checkRejection, type Parts, SupportClassifier } from './support-classifier.js';

/** The classifier in a bundle's file or bytes. */
export async function classifierFromBundle(
  file: string | URL | Uint8Array,
  options: RunOptions,
): Promise<SupportClassifier> {
  const [settings, contents] = [await settingsOf(options), await readBundle(file)];
  requirePlugins(contents, settings);
  const source = bundleSource(contents);
  const { models, scorers: scorersFor } = await compose(source, settings);
  const scorers = scorersFor(contents.task);
  const scorer = await scorers.get(contents.recipes[0].name);
  const support = 'support' in contents ? contents.support : undefined;
  const parts: Parts = {
    scorers,
    scorer,
    models,
    fitted: new Map(contents.fitted),
    calibration: contents.calibration,
    knownScores: support?.knownScores,
    isTrainSet: support?.isTrainSet ?? false,
    hasPhotos: !support,
  };
  return SupportClassifier.adapt(parts, source.classes);
}

/** A bundle's classifier, calibrated on folds of its present classes. What it learnt from a support set, it learns anew. */
export async function recalibrated(
  { parts, classes }: SupportClassifier,
  keep = parts.calibration.threshold?.keep,
): Promise<SupportClassifier> {
  checkRejection({ keep });
  const { scorer, models, hasPhotos } = parts;
  const fitted: FittedState = parts.isTrainSet ? ({ fit }) => fit() : frozenState(parts.fitted);
  const source: ScorerSource = {
    scorers: parts.scorers.derive({ fitted }),
    models,
    anew: async () => source,
  };
  const groups = async () => {
    const encoder = await ownEncoder(parts);
    return encoder && (await lookAlikesIn(encoder, classes)).groups;
  };
  const options = { scorer: scorer.name, groups, calibrate: 'threshold', keep, knownScores: true } as const;
  const refitted = classes.length > 1 && (await fitClassifier(source, classes, options));
  if (refitted && refitted.calibration.source !== 'none')
    return SupportClassifier.adapt({ ...refitted, hasPhotos }, classes);
  throw new InputError(
    'no support image can be held out to calibrate on. It takes two classes, and a class with two unlike images.',
  );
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
