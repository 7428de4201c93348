import {
  type ComparedScorer,
  type ComparisonRun,
  type Episode,
  InputError,
  type Lineup,
  memo,
  type PlannedEnsemble,
  type Scorer,
  type Scorers,
  scoreTask,
  taskOf,
  UnsupportedTaskError,
} from '@fewfold/core';
import { reasonsOf, type Skipped, skip } from '../workspace/skipped.js';
import { autoCandidates, chooseMembers } from './auto.js';
import { CONTROL, controlsOf } from './controls.js';

/** The names that the user gave. Where a list is missing, all that can run is taken. */
export interface Selection {
  readonly baselines?: readonly string[];
  readonly plugins?: readonly string[] | 'auto';
  readonly fusions?: readonly string[];
}

export interface Plan extends Lineup, Pick<ComparisonRun, 'skipped'> {
  /** The scorers of the lineup, in its order. */
  readonly built: readonly Scorer[];
}

/** Builds and fits all that a run compares. `trial` is an episode of the run, to see who can take it. */
export async function planRun(scorers: Scorers, selection: Selection, trial: Episode): Promise<Plan> {
  const { baselines, plugins, others, skipped } = await select(scorers, selection, trial);
  const auto = selection.plugins === 'auto';
  scorers.validator.expect([...baselines, ...plugins]);
  const candidates = auto ? await autoCandidates(scorers, plugins) : plugins;
  const ensembles: PlannedEnsemble[] = [];
  const fused = auto ? [] : [...plugins];
  for (const baseline of candidates.length > 0 ? baselines : []) {
    const members = auto ? await chooseMembers(scorers, baseline, candidates) : plugins;
    fused.push(...members);
    await warnOfSharedEncoders(scorers, baseline, members);
    ensembles.push(...(await ensemblesOf(scorers, baseline, members, selection)));
  }

  const controls = await controlsOf(scorers, fused);
  const groups: [ComparedScorer['role'], readonly Scorer[]][] = [
    ['baseline', baselines],
    ['plugin', fused.filter((member) => !auto || !controls.includes(member))],
    ['control', controls],
    ['ensemble', others],
  ];
  const compared = new Map<Scorer, ComparedScorer>();
  for (const [role, group] of groups) {
    for (const each of group)
      memo(compared, each, () => ({ name: each.name, model: each.model, role, fusion: each.fusion?.name }));
  }
  return { scorers: [...compared.values()], built: [...compared.keys()], ensembles, skipped };
}

/** The scorers for each side. `others` are the configuration's own ensembles, which are scored as they are. */
async function select(scorers: Scorers, selection: Selection, trial: Episode) {
  const skipped: Skipped[] = [];
  const configured = Object.keys(scorers.host.config.scorers ?? {});
  const take = async (
    named: readonly string[] | undefined,
    role: ComparedScorer['role'],
  ): Promise<Scorer[]> => {
    const taken: Scorer[] = [];
    for (const name of named ?? configured.filter((each) => roleOf(scorers, each, selection) === role)) {
      try {
        const scorer = await scorers.runnable(name);
        if (!named) await scoreTask(scorer.model, taskOf(trial));
        taken.push(scorer);
      } catch (error) {
        if (named) throw error;
        skipped.push(skip(name, error));
      }
    }
    return taken;
  };
  const baselines = await take(selection.baselines, 'baseline');
  const plugins = await take(selection.plugins === 'auto' ? undefined : selection.plugins, 'plugin');
  const others = selection.baselines || selection.plugins ? [] : await take(undefined, 'ensemble');
  if (baselines.length === 0 && (selection.plugins?.length || plugins.length + others.length === 0)) {
    throw new InputError(
      `no baseline can run this task. ${reasonsOf(skipped) || 'Add one with "fewfold add".'}`,
    );
  }
  if (selection.plugins === 'auto' && plugins.length === 0) {
    throw new InputError(`"auto" has no plug-in to choose from. ${reasonsOf(skipped)}`);
  }
  return { baselines, plugins, others, skipped };
}

/** The baseline with the members, and with their controls unless they are such already, under each rule. */
async function ensemblesOf(
  scorers: Scorers,
  baseline: Scorer,
  members: readonly Scorer[],
  selection: Selection,
): Promise<PlannedEnsemble[]> {
  const auto = selection.plugins === 'auto';
  const controls = members.every(({ type }) => type === CONTROL) ? [] : await controlsOf(scorers, members);
  const ensembles: PlannedEnsemble[] = [];
  for (const team of [members, controls].filter(({ length }) => length > 0)) {
    for (const rule of selection.fusions ?? (await defaultFusions(scorers, auto))) {
      const model = await scorers.ensembler.combine([baseline, ...team], rule).catch((error) => {
        if (selection.fusions || auto || !(error instanceof UnsupportedTaskError)) throw error;
        scorers.host.reporter.warn(`${error.message} Leaving that rule out.`);
      });
      if (!model) continue;
      ensembles.push({
        baseline: baseline.name,
        with: team.map(({ name }) => name),
        model,
        isControl: team === controls,
        ...(auto && team === members && { auto }),
      });
    }
  }
  return ensembles;
}

/** A scorer that is named for one side is not also taken for the other. */
function roleOf(
  scorers: Scorers,
  name: string,
  { baselines, plugins }: Selection,
): ComparedScorer['role'] | undefined {
  if (baselines?.includes(name) || (plugins !== 'auto' && plugins?.includes(name))) return undefined;
  const { type, role } = scorers.recipe(name);
  return type === 'ensemble' && !scorers.host.config.scorers?.[name].role ? 'ensemble' : role;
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
    const shared = (await plugin.encoders()).find(({ name, fingerprint }) =>
      own.some((each) => each.name === name || each.fingerprint === fingerprint),
    );
    if (!shared) continue;
    scorers.host.reporter.warn(
      `"${baseline.name}" and "${plugin.name}" share the encoder "${shared.name}", so expect little gain. ` +
        'A plug-in helps most with an encoder of its own.',
    );
  }
}
