import {
  type ComparedScorer,
  type ComparisonRun,
  type Episode,
  InputError,
  type Lineup,
  memo,
  type PlannedEnsemble,
  passesOf,
  type Scorer,
  type Scorers,
  UnsupportedTaskError,
} from '@fewfold/core';
import { autoCandidates, chooseMembers } from './auto.js';
import { controlsOf, fairTemperature, withTemperature } from './controls.js';
import { contestantsOf, type Selection } from './selection.js';

export interface Plan extends Lineup, Pick<ComparisonRun, 'skipped'> {
  /** The scorers of the lineup, in its order. */
  readonly built: readonly Scorer[];
}

/** A baseline, what it is fused with, and the controls on their encoders and on its own. */
interface Combination {
  readonly baseline: Scorer;
  readonly members: readonly Scorer[];
  readonly controls: readonly Scorer[];
  readonly ownControls: readonly Scorer[];
  readonly part?: true;
}

/** Builds and fits all that a run compares. `trial` is an episode of the run, to see who can take it. */
export async function planRun(scorers: Scorers, selection: Selection, trial: Episode): Promise<Plan> {
  const { baselines, plugins, own, others, skipped } = await contestantsOf(scorers, selection, trial);
  const auto = selection.plugins === 'auto';
  if (plugins.length > 0) scorers.validator.expect([...baselines, ...plugins]);
  const shared = auto ? await autoCandidates(scorers, plugins, selection.transductive) : plugins;
  const combinations: Combination[] = [];
  for (const baseline of baselines) {
    const candidates = [...new Set([...(own.get(baseline) ?? []), ...shared])];
    if (candidates.length === 0) continue;
    const members = auto ? await chooseMembers(scorers, baseline, candidates) : candidates;
    await warnOfSharedEncoders(scorers, baseline, members);
    const ownControls = await ownControlsOf(scorers, baseline);
    const controls = await controlsOf(scorers, members, ownControls);
    combinations.push({ baseline, members, controls, ownControls });
    for (const member of selection.each && members.length > 1 ? members : []) {
      const controls = await controlsOf(scorers, [member], ownControls);
      combinations.push({ baseline, members: [member], controls, ownControls, part: true });
    }
  }
  const ensembles: PlannedEnsemble[] = [];
  const rivals = new Map<string, Promise<PlannedEnsemble>>();
  for (const combination of combinations)
    ensembles.push(...(await ensemblesOf(scorers, combination, selection, rivals)));

  const fused = [...(auto ? [] : plugins), ...combinations.flatMap(({ members }) => members)];
  const controls = await controlsOf(scorers, fused);
  const groups: [ComparedScorer['role'], readonly Scorer[]][] = [
    ['baseline', baselines],
    ['plugin', fused.filter((member) => !auto || !controls.includes(member))],
    ['control', [...controls, ...combinations.flatMap(({ ownControls }) => ownControls)]],
    ['ensemble', others],
  ];
  const compared = new Map<Scorer, ComparedScorer>();
  for (const [role, group] of groups) {
    for (const each of group) {
      if (compared.has(each)) continue;
      const { name, model, fusion, unguarded } = each;
      const passes = await passesOf([each]);
      compared.set(each, { name, model, role, fusion: fusion?.name, passes, choices: unguarded.choices });
    }
  }
  return {
    scorers: [...compared.values()],
    built: [...compared.keys()],
    ensembles: [...new Set(ensembles)],
    skipped,
  };
}

/** Nobody asked for these, so one that cannot be built stops nothing. */
async function ownControlsOf(scorers: Scorers, baseline: Scorer): Promise<Scorer[]> {
  return controlsOf(scorers, [baseline]).catch((error) => {
    if (!(error instanceof InputError)) throw error;
    scorers.host.reporter.warn(`${error.message} Leaving that control out.`);
    return [];
  });
}

/** Under each rule: the baseline with the members, with their controls unless they are such, and with its own. */
async function ensemblesOf(
  scorers: Scorers,
  combination: Combination,
  selection: Selection,
  known: Map<string, Promise<PlannedEnsemble>>,
): Promise<PlannedEnsemble[]> {
  const { baseline, members, ownControls, part } = combination;
  const auto = selection.plugins === 'auto';
  const controls = members.every(({ type }) => scorers.registry.types.get(type)?.control)
    ? []
    : combination.controls;
  const planned: PlannedEnsemble[] = [];
  for (const rule of selection.fusions ?? (await defaultFusions(scorers, auto))) {
    try {
      const ensemble = await plan(scorers, [baseline, ...members], rule, false);
      const rival = (others: readonly Scorer[]) =>
        others.length === 0
          ? undefined
          : memo(known, JSON.stringify([rule, baseline.name, ...others.map(({ name }) => name).sort()]), () =>
              plan(scorers, [baseline, ...others], rule, true),
            );
      planned.push({
        ...ensemble,
        ...(auto && { auto }),
        part,
        control: await rival(controls),
        centring: await rival(ownControls),
      });
    } catch (error) {
      if (selection.fusions || auto || !(error instanceof UnsupportedTaskError)) throw error;
      scorers.host.reporter.warn(`${error.message} Leaving that rule out.`);
    }
  }
  const rivals = (['control', 'centring'] as const).flatMap((key) =>
    planned.flatMap((each) => each[key] ?? []),
  );
  return [...planned, ...rivals];
}

async function plan(
  scorers: Scorers,
  [baseline, ...others]: readonly Scorer[],
  rule: string,
  isControl: boolean,
): Promise<PlannedEnsemble> {
  const temperatures: number[] = [];
  if (isControl && !scorers.registry.fusionRule(rule).value.fit) {
    for (const control of others) temperatures.push(await fairTemperature(scorers, control));
  }
  const members = others.map((each, i) => (temperatures[i] ? withTemperature(each, temperatures[i]) : each));
  return {
    baseline: baseline.name,
    with: others.map(({ name }) => name),
    model: await scorers.ensembler.combine([baseline, ...members], rule),
    passes: await passesOf([baseline, ...others]),
    isControl,
    ...(temperatures.length > 0 && { temperatures }),
  };
}

async function defaultFusions(scorers: Scorers, auto: boolean): Promise<string[]> {
  if (auto) return ['calibrated'];
  if (await scorers.validator.validation()) return ['mean', 'calibrated'];
  scorers.host.reporter.warn(
    'there are no val classes to fit "calibrated" fusion on, so only "mean" is shown.',
  );
  return ['mean'];
}

async function warnOfSharedEncoders(
  scorers: Scorers,
  baseline: Scorer,
  plugins: readonly Scorer[],
): Promise<void> {
  const own = await baseline.encoders();
  for (const plugin of plugins) {
    if (scorers.registry.types.get(plugin.type)?.followsScorer || plugin.model.traits?.transductive) continue;
    if (plugin.trace.scoringInputs.some((input) => input.kind === 'encoder' && input.changes.layers))
      continue;
    const shared = (await plugin.encoders()).find(({ name, fingerprint }) =>
      own.some((each) => each.name === name || each.fingerprint === fingerprint),
    );
    if (!shared) continue;
    scorers.host.reporter.warn(
      `"${baseline.name}" and "${plugin.name}" share the encoder "${shared.name}", so expect little gain. ` +
        'A plug-in helps most with an encoder of its own, and --with self gets most from this one.',
    );
  }
}
