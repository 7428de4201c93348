import { InputError } from '@fewfold/core';
import type { CheckedOptions } from '../compare/options.js';
import { warnOfIdle } from '../options/check-options.js';
import { listOf } from '../options/common.js';
import { settingsOf } from '../options/settings.js';
import { type Workspace, workspaceOf } from '../workspace/workspace.js';
import { FEATURES } from './encoder.js';
import { featureSource } from './source.js';

export async function openFeatureWorkspace(features: string, options: CheckedOptions): Promise<Workspace> {
  if (options.data !== undefined)
    throw new InputError('--features takes the place of --data. Give one of them.');
  if (options.saveAs !== undefined)
    throw new InputError(
      '--save-as keeps an ensemble for new images, and --features has no encoder for them. Leave it out.',
    );
  const settings = await settingsOf(options);
  warnOfIdle(options, ['device', 'pattern', 'skipDamaged'], 'with --features');
  const workspace = await workspaceOf(
    await featureSource(features, options, settings),
    settings,
    options.seed,
  );
  // The encoder cannot refuse it, because `auto` asks for mirror images to learn whether they help.
  const members = Object.values(workspace.config.scorers ?? {}).flatMap(
    (entry) => (entry.members ?? []) as string[],
  );
  const flipped = listOf([options.baseline ?? [], options.with ?? [], members].flat()).find((name) =>
    /:flip(:|$)/.test(name),
  );
  if (flipped)
    throw new InputError(`"${flipped}" needs mirror images, and --features has none. Leave out ":flip".`);
  return workspace;
}

/** ProtoNet, unless the user or the configuration has a baseline for the features. */
export function withDefaultBaseline({ config, scorers }: Workspace, options: CheckedOptions): CheckedOptions {
  const known = scorers({ way: 0, shot: 0, query: 0 });
  const hasOwn = Object.entries(config.scorers ?? {}).some(
    ([name, { encoder }]) => encoder === FEATURES && known.recipe(name).role === 'baseline',
  );
  return hasOwn ? options : { ...options, baseline: options.baseline ?? known.registry.standInFor(FEATURES) };
}
