// Stored embeddings in place of a dataset and its encoders. A configuration adds only its scorers and plug-ins.
import { basename, resolve } from 'node:path';
import { InputError, once, type Scorers, UnsupportedTaskError } from '@fewfold/core';
import { featureFiles } from '@fewfold/datasets';
import type { CompareOptions } from '../compare/options.js';
import { listOf } from '../options/common.js';
import { Data } from '../workspace/data.js';
import { type ConfigurationSource, openWorkspace, type Workspace } from '../workspace/workspace.js';
import { FEATURES, pooledEncoder, storedEncoder } from './encoder.js';

export async function openFeatureWorkspace(options: CompareOptions): Promise<Workspace> {
  const { features, baseline = [], with: plugins = [] } = options;
  if (!features) throw new InputError('--features needs the name of a file or a folder.');
  const empty = options.config === undefined ? ({ version: 1 } as const) : undefined;
  const workspace = await openWorkspace(options, empty, (own) => featureParts(resolve(features), own));
  // The encoder cannot refuse it, because `auto` asks for mirror images to learn whether they help.
  const members = Object.values(workspace.config.scorers ?? {}).flatMap(
    (entry) => (entry.members ?? []) as string[],
  );
  const names = listOf([baseline, plugins, members].flat());
  const flipped = names.find((name) => /:flip(:|$)/.test(name));
  if (flipped)
    throw new InputError(`"${flipped}" needs mirror images, and --features has none. Leave out ":flip".`);
  return workspace;
}

function featureParts(path: string, own: ConfigurationSource): Partial<ConfigurationSource> {
  const data = new Data(path, { ...own.data.settings, holdsFeatures: true });
  const encoders = once(async () => {
    const { shape = [] } = await data.dataset();
    const whole = storedEncoder(shape);
    return { whole, pooled: shape.length === 3 ? pooledEncoder(shape) : whole };
  });
  return {
    config: {
      ...own.config,
      data: undefined,
      encoders: { [FEATURES]: { path: basename(path) } },
    },
    data,
    inputs: [...own.inputs, ...featureFiles(path)],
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

/** ProtoNet, unless the configuration has a baseline for the features. */
export function baselineForFeatures(scorers: Scorers): string | undefined {
  const hasOwn = Object.entries(scorers.host.config.scorers ?? {}).some(
    ([name, { encoder }]) => encoder === FEATURES && scorers.recipe(name).role === 'baseline',
  );
  return hasOwn ? undefined : scorers.registry.standInFor(FEATURES);
}
