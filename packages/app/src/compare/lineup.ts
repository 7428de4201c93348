// Builds and fits all that the runs of a comparison compare.
import {
  type ComparedScorer,
  type ComparisonRun,
  type Episode,
  type EpisodeObserver,
  type Input,
  InputError,
  type Lineup,
  memo,
  type PlannedEnsemble,
  passesOf,
  type Scorer,
  type Scorers,
  type TaskShape,
  UnsupportedTaskError,
} from '@fewfold/core';
import { autoCandidates, chooseMembers } from './auto.js';
import { controlsOf, fairTemperature, withTemperature } from './controls.js';
import type { EpisodeSet } from './episode-sets.js';
import { contestantsOf, type Selection } from './selection.js';

export interface Plan extends Lineup, Pick<ComparisonRun, 'skipped'> {
  /** The scorers of the lineup, in its order, and what built them. */
  readonly built: readonly Scorer[];
  readonly scope: Scorers;
}

/** One run of a comparison, with everything fitted and no test episode scored yet. */
export interface PlannedRun {
  readonly set: EpisodeSet;
  readonly plan: Plan;
  /** Whoever wants to see each scored episode adds itself here. */
  readonly observers: EpisodeObserver[];
}

/** Fits once for each shape of task, however many targets share it. */
export async function planRuns(
  sets: readonly EpisodeSet[],
  selection: Selection,
  scorersFor: (task: TaskShape) => Scorers,
): Promise<PlannedRun[]> {
  const plans = new Map<string, Promise<Plan>>();
  const runs: PlannedRun[] = [];
  for (const set of sets) {
    const plan = await memo(plans, JSON.stringify(set.shape), () =>
      planOf(scorersFor(set.shape), selection, sampleOf(set)),
    );
    runs.push({ set, plan, observers: [] });
  }
  return runs;
}

/** These scorers, and all that they use. */
export async function familyOf(scorers: readonly Scorer[]): Promise<Scorer[]> {
  return (await Promise.all(scorers.map((scorer) => scorer.family()))).flat();
}

/** The splits that its scorers read, and `episodes` of val where they or a fusion rule were fitted on those. */
export async function fittingInputsOf({
  built,
  ensembles,
}: Plan): Promise<Extract<Input, { kind: 'split' | 'episodes' }>[]> {
  const family = await familyOf(built);
  const inputs = family.flatMap(({ trace }) => trace.inputs);
  const models = [...family, ...ensembles.map(({ model }) => model)];
  const isWeighed = models.some(({ fusion }) => fusion?.parameters.length);
  if (isWeighed) inputs.push({ kind: 'episodes', name: 'val' });
  return inputs.filter((input) => input.kind === 'split' || input.kind === 'episodes');
}

/** An episode that shows which scorers can run the set. Of unequal tasks, that is one with a way and shots of its own. */
function sampleOf(set: EpisodeSet): Episode {
  for (const episode of set.ranges ? set : []) {
    const shots = episode.support.map(({ length }) => length);
    if (shots.length !== set.shape.way && new Set(shots).size > 1) return episode;
  }
  const [first] = set;
  return first;
}

async function planOf(scope: Scorers, selection: Selection, trial: Episode): Promise<Plan> {
  const { baselines, plugins, others, skipped } = await contestantsOf(scope, selection, trial);
  const { auto, transductive } = selection;
  if (plugins.length > 0) scope.validator.expect([...baselines.keys(), ...plugins]);
  const shared = auto ? await autoCandidates(scope, plugins, transductive) : plugins;
  const fused = auto ? [] : [...plugins];
  const centrings: Scorer[] = [];
  const ensembles: PlannedEnsemble[] = [];
  for (const [baseline, own] of baselines) {
    const candidates = [...new Set([...own, ...shared])];
    if (candidates.length === 0) continue;
    const members = auto ? await chooseMembers(scope, baseline, candidates) : candidates;
    await warnOfSharedEncoders(scope, baseline, members);
    const ownControls = await ownControlsOf(scope, baseline);
    ensembles.push(...(await ensemblesOf(scope, selection, baseline, members, ownControls)));
    fused.push(...members);
    centrings.push(...ownControls);
  }

  const controls = await controlsOf(scope, fused);
  const groups: [ComparedScorer['role'], Iterable<Scorer>][] = [
    ['baseline', baselines.keys()],
    ['plugin', fused.filter((member) => !auto || !controls.includes(member))],
    ['control', [...controls, ...centrings]],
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
    scope,
    ensembles,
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
  selection: Selection,
  baseline: Scorer,
  members: readonly Scorer[],
  ownControls: readonly Scorer[],
): Promise<Set<PlannedEnsemble>> {
  const { auto, fusions, each } = selection;
  const rivals = new Map<string, Promise<PlannedEnsemble>>();
  const rival = async (controls: readonly Scorer[], rule: string) => {
    if (controls.length === 0) return undefined;
    const key = JSON.stringify([rule, ...controls.map(({ name }) => name).sort()]);
    return memo(rivals, key, () => fuse(scorers, baseline, controls, rule, true));
  };
  const parts = each && members.length > 1 ? members.map((member) => [member]) : [];
  const all: PlannedEnsemble[] = [];
  for (const group of [members, ...parts]) {
    const areControls = group.every(({ type }) => scorers.registry.types.get(type)?.control);
    const controls = areControls ? [] : await controlsOf(scorers, group, ownControls);
    const planned: PlannedEnsemble[] = [];
    for (const rule of fusions ?? (await defaultFusions(scorers, auto))) {
      try {
        planned.push({
          ...(await fuse(scorers, baseline, group, rule, false)),
          ...(auto && { auto }),
          ...(group !== members && { part: true }),
          control: await rival(controls, rule),
          centring: await rival(ownControls, rule),
        });
      } catch (error) {
        if (fusions || auto || !(error instanceof UnsupportedTaskError)) throw error;
        scorers.host.reporter.warn(`${error.message} Leaving that rule out.`);
      }
    }
    all.push(
      ...planned,
      ...planned.flatMap(({ control }) => control ?? []),
      ...planned.flatMap(({ centring }) => centring ?? []),
    );
  }
  return new Set(all);
}

async function fuse(
  scorers: Scorers,
  baseline: Scorer,
  others: readonly Scorer[],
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
