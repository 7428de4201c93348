// `--with auto`: forward selection on the validation episodes, by the likelihood of the calibrated fusion.
// Likelihood ranks candidates as accuracy does, with far less noise.
import { type Scorer, type Scorers, UnsupportedTaskError } from '@fewfold/core';
import { choose, weigh } from '@fewfold/select';
import { controlsOf } from './controls.js';
import { offeredTypes } from './selection.js';

/** A member must lower the loss by this share of it to be worth its time. */
const LEAST_IMPROVEMENT = 0.0015;

/**
 * The plug-ins, their variants and their controls, over mirror images too where that helps the control.
 * `transductive` adds the refined form of each offered type, on each of their encoders.
 */
export async function autoCandidates(
  scorers: Scorers,
  plugins: readonly Scorer[],
  transductive = false,
): Promise<Scorer[]> {
  const variantsOf = (type: string) => Object.keys(scorers.registry.types.get(type)?.variants ?? {});
  const names = new Set<string>();
  for (const plugin of plugins) {
    const controls = await controlsOf(scorers, [plugin]);
    let suffix = controls.length > 0 ? ':flip' : '';
    for (const control of controls) if (!(await flipHelps(scorers, control))) suffix = '';
    const variants = variantsOf(plugin.type).filter((variant) => transductive || variant !== 'transductive');
    for (const name of [plugin.name, ...variants.map((variant) => `${plugin.name}:${variant}`)])
      names.add(name + suffix);
    for (const { name } of controls) names.add(name + suffix);
    for (const type of transductive ? offeredTypes(scorers) : []) {
      if (!variantsOf(type).includes('transductive')) continue;
      for (const { type: control, options } of controls)
        names.add(`${type}:${control}:${options.encoder}:transductive`);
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
  const lossWith = (members: readonly Scorer[]) =>
    members.length > 0 ? lossOf(scorers, [baseline, ...members]) : Number.POSITIVE_INFINITY;
  const grow = async (members: readonly Scorer[]): Promise<string[]> => {
    const larger = candidates.filter((each) => !members.includes(each)).map((each) => [...members, each]);
    const best = await choose([members, ...larger], lossWith, LEAST_IMPROVEMENT);
    return best === members ? members.map(({ name }) => name) : grow(best);
  };
  const names = await scorers.validator.remember('auto', '2', [baseline, ...candidates], () => grow([]));
  return Promise.all(names.map((name) => scorers.get(name)));
}

async function flipHelps(scorers: Scorers, control: Scorer): Promise<boolean> {
  const isFlipped =
    control.modifiers.includes('flip') ||
    scorers.host.config.encoders?.[control.options.encoder as string].flip;
  if (isFlipped || control.model.traits?.transductive) return false;
  const both = [control, await scorers.get(`${control.name}:flip`)];
  const better = () => choose(both, (each) => lossOf(scorers, [each]), LEAST_IMPROVEMENT);
  return scorers.validator.remember('flip', '2', both, async () => (await better()) !== control);
}

async function lossOf(scorers: Scorers, members: readonly Scorer[]): Promise<number> {
  return weigh(await scorers.validator.scores(members, 'the choice of "auto"')).loss;
}
