import type { Scorer, Scorers } from '@fewfold/core';

/** The type that learns nothing, and so shows what an encoder is worth by itself. */
export const CONTROL = 'centroid';

/** The control on each encoder that the plug-ins use. */
export async function controlsOf(scorers: Scorers, plugins: readonly Scorer[]): Promise<Scorer[]> {
  const names = new Set<string>();
  for (const plugin of plugins) {
    for (const input of (await plugin.family()).flatMap(({ trace }) => trace.inputs)) {
      if (input.kind === 'encoder') names.add(`${CONTROL}:${input.name}${input.changes.flip ? ':flip' : ''}`);
    }
  }
  const controls: Scorer[] = [];
  for (const name of names) controls.push(await scorers.get(name));
  return controls;
}
