// `--with auto`: forward selection on the validation episodes, by the likelihood of the calibrated fusion.
// Likelihood ranks candidates as accuracy does, with far less noise.

import {
  entryOf,
  fitLogitWeights,
  logitsOf,
  type Scorer,
  type Scorers,
  UnsupportedTaskError,
} from '@fewfold/core';
import { CONTROL, controlsOf } from './controls.js';
import { SELF } from './selection.js';

/** A member must lower the loss by this many nats per query to be worth its time. */
const LEAST_IMPROVEMENT = 0.001;

/** The plug-ins, their variants and their controls, over mirror images too where that helps the control. `transductive` adds a refined `self` on each of their encoders. */
export async function autoCandidates(
  scorers: Scorers,
  plugins: readonly Scorer[],
  transductive = false,
): Promise<Scorer[]> {
  const names = new Set<string>();
  for (const plugin of plugins) {
    const controls = await controlsOf(scorers, [plugin]);
    let suffix = controls.length > 0 ? ':flip' : '';
    for (const control of controls) if (!(await flipHelps(scorers, control))) suffix = '';
    const variants = Object.keys(scorers.registry.types.get(plugin.type)?.variants ?? {}).filter(
      (variant) => transductive || variant !== 'transductive',
    );
    for (const name of [plugin.name, ...variants.map((variant) => `${plugin.name}:${variant}`)])
      names.add(name + suffix);
    for (const { name } of controls) names.add(name + suffix);
    if (
      transductive &&
      scorers.registry.scorerType(SELF).provider.builtIn &&
      !entryOf(scorers.host.config.scorers, SELF)
    ) {
      for (const { options } of controls) names.add(`${SELF}:${CONTROL}:${options.encoder}:transductive`);
    }
  }
  const candidates: Scorer[] = [];
  for (const name of names) {
    try {
      candidates.push(await scorers.runnable(name));
    } catch (error) {
      if (!(error instanceof UnsupportedTaskError)) throw error;
    }
  }
  return candidates.filter(({ model }) => transductive || !model.traits?.transductive);
}

/** The candidates that improve the baseline on `val`, best first. There is always at least one. */
export async function chooseMembers(
  scorers: Scorers,
  baseline: Scorer,
  candidates: readonly Scorer[],
): Promise<Scorer[]> {
  const names = await scorers.validator.choose('auto', '1', [baseline, ...candidates], async () => {
    const chosen: Scorer[] = [];
    let loss = Number.POSITIVE_INFINITY;
    for (let left = candidates; left.length > 0; left = left.filter((each) => !chosen.includes(each))) {
      const losses: number[] = [];
      for (const candidate of left) losses.push(await lossOf(scorers, [baseline, ...chosen, candidate]));
      const least = Math.min(...losses);
      if (least > loss - LEAST_IMPROVEMENT) break;
      chosen.push(left[losses.indexOf(least)]);
      loss = least;
    }
    return chosen.map(({ name }) => name);
  });
  return Promise.all(names.map((name) => scorers.get(name)));
}

async function flipHelps(scorers: Scorers, control: Scorer): Promise<boolean> {
  const isFlipped =
    control.modifiers.includes('flip') ||
    scorers.host.config.encoders?.[control.options.encoder as string].flip;
  if (isFlipped || control.model.traits?.transductive) return false;
  const flipped = await scorers.get(`${control.name}:flip`);
  return scorers.validator.choose(
    'flip',
    '1',
    [control, flipped],
    async () => (await lossOf(scorers, [flipped])) < (await lossOf(scorers, [control])) - LEAST_IMPROVEMENT,
  );
}

async function lossOf(scorers: Scorers, members: readonly Scorer[]): Promise<number> {
  const episodes = await scorers.validator.scores(members, 'the choice of "auto"');
  return fitLogitWeights(episodes.map(({ members, labels }) => ({ logits: members.map(logitsOf), labels })))
    .loss;
}
