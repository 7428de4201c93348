import { basename, resolve } from 'node:path';
import { InputError, once, UnsupportedTaskError } from '@fewfold/core';
import { type Features, featureFiles, openFeatures } from '@fewfold/datasets';
import type { CommonOptions } from '../options/common.js';
import type { Settings } from '../options/settings.js';
import { type ConfigurationSource, configurationSource } from '../workspace/configuration.js';
import { Data } from '../workspace/data.js';
import { FEATURES, pooledEncoder, storedEncoder } from './encoder.js';

export class FeatureData extends Data {
  override readonly dataset: () => Promise<Features> = once(() => {
    const { reporter, maxPerClass } = this.settings;
    return openFeatures(this.source as string, { warn: reporter.warn, maxPerClass });
  });
}

/** Stored embeddings in place of a dataset and its encoders. A configuration adds only its scorers and plug-ins. */
export async function featureSource(
  features: string,
  options: CommonOptions,
  settings: Settings,
): Promise<ConfigurationSource> {
  if (features === '') throw new InputError('--features needs the name of a file or a folder.');
  const path = resolve(features);
  const empty = options.config === undefined ? ({ version: 1 } as const) : undefined;
  const source = await configurationSource(options, settings, empty);
  const data = new FeatureData(path, source.data.settings);
  const encoders = once(async () => {
    const { shape } = await data.dataset();
    const whole = storedEncoder(shape);
    return { whole, pooled: shape.length === 3 ? pooledEncoder(shape) : whole };
  });
  return {
    ...source,
    config: { ...source.config, data: undefined, encoders: { [FEATURES]: { path: basename(path) } } },
    data,
    inputs: [...source.inputs, ...featureFiles(path)],
    resources: {
      async encoder(name, { pool }) {
        if (name !== FEATURES)
          throw new UnsupportedTaskError(
            `with --features the only encoder is "${FEATURES}", and not "${name}".`,
          );
        return (await encoders())[pool ? 'pooled' : 'whole'];
      },
      async pixels() {
        throw new UnsupportedTaskError('it takes pixels, and --features has none.');
      },
    },
  };
}
