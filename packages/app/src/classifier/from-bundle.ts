import { InputError } from '@fewfold/core';
import { readBundle } from '../bundle/bundle-file.js';
import type { BundleContents } from '../bundle/format.js';
import { bundleSource } from '../bundle/source.js';
import { compose } from '../compose.js';
import type { RunOptions } from '../options/common.js';
import { type Settings, settingsOf } from '../options/settings.js';
import { type Parts, SupportClassifier } from './support-classifier.js';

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
    scorersWith: (fitted) => scorersFor(contents.task, fitted),
    fitted: new Map(contents.fitted),
    calibration: contents.calibration,
    knownScores: support?.knownScores,
    isTrainSet: support?.isTrainSet ?? false,
    hasPhotos: !support,
  };
  return SupportClassifier.adapt(parts, source.classes);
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
