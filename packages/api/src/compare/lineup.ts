import {
  autoCandidates,
  type ComparisonRun,
  chooseMembers,
  controlsOf,
  type Entrant,
  type Episode,
  InputError,
  type Lineup,
  type PlannedEnsemble,
  type Scorer,
  type Scorers,
  scoreTask,
  taskOf,
  UnsupportedTaskError,
} from '@fewfold/core';

/** The names that the user gave. Where a list is missing, all that can run is taken. */
export interface Wishes {
  readonly baselines?: readonly string[];
  readonly plugins?: readonly string[] | 'auto';
  readonly fusions?: readonly string[];
}

export interface Plan extends Lineup, Pick<ComparisonRun, 'skipped'> {
  /** The scorers of the lineup, in its order. */
  readonly built: readonly Scorer[];
}

/** Builds and fits all that a run compares. `trial` is an episode of the run, to see who can take it. */
export async function planRun(scorers: Scorers, wishes: Wishes, trial: Episode): Promise<Plan> {
  const skipped: { name: string; reason: string }[] = [];
  const configured = Object.keys(scorers.host.config.scorers ?? {});
  const take = async (named: readonly string[] | undefined, role: Entrant['role']): Promise<Scorer[]> => {
    const taken: Scorer[] = [];
    for (const name of named ?? configured.filter((each) => roleOf(scorers, each, wishes) === role)) {
      try {
        const scorer = await scorers.runnable(name);
        if (!named) await scoreTask(scorer.model, taskOf(trial));
        taken.push(scorer);
      } catch (error) {
        if (named || !(error instanceof UnsupportedTaskError)) throw error;
        skipped.push({ name, reason: error.message.replace(`scorer "${name}": `, '') });
      }
    }
    return taken;
  };

  const auto = wishes.plugins === 'auto';
  const baselines = await take(wishes.baselines, 'baseline');
  const plugins = await take(auto ? undefined : wishes.plugins, 'plugin');
  const others = wishes.baselines || wishes.plugins ? [] : await take(undefined, 'ensemble');
  if (baselines.length === 0 && (wishes.plugins?.length || plugins.length + others.length === 0)) {
    throw new InputError(
      `no baseline can run this task. ${whyNot(skipped) || 'Add one with "fewfold add".'}`,
    );
  }
  if (auto && plugins.length === 0)
    throw new InputError(`"auto" has no plug-in to choose from. ${whyNot(skipped)}`);

  const roles = new Map<Scorer, Entrant['role']>();
  const enter = (entrants: readonly Scorer[], role: Entrant['role']): void => {
    for (const scorer of entrants) if (!roles.has(scorer)) roles.set(scorer, role);
  };
  enter(baselines, 'baseline');
  const candidates = auto ? await autoCandidates(scorers, plugins) : plugins;
  const ensembles: PlannedEnsemble[] = [];
  for (const baseline of candidates.length > 0 ? baselines : []) {
    const members = auto ? await chooseMembers(scorers, baseline, candidates) : plugins;
    const controls = await controlsOf(scorers, members);
    enter(
      members.filter((member) => !auto || !controls.includes(member)),
      'plugin',
    );
    await warnOfSharedEncoders(scorers, baseline, members);
    const addsNothing = controls.length === 0 || members.every(({ type }) => type === 'centroid');
    for (const team of addsNothing ? [members] : [members, controls]) {
      const isControl = team === controls;
      for (const rule of wishes.fusions ?? (await defaultFusions(scorers, auto))) {
        const fusion = await scorers.fusions.fit([baseline, ...team], rule);
        const names = team.map(({ name }) => name);
        ensembles.push({
          baseline: baseline.name,
          with: names,
          fusion,
          isControl,
          ...(auto && !isControl && { auto }),
        });
      }
    }
  }
  if (!auto) enter(plugins, 'plugin');
  const members = await Promise.all(ensembles.flatMap((each) => each.with).map((name) => scorers.get(name)));
  enter(await controlsOf(scorers, auto ? members : plugins), 'control');
  enter(others, 'ensemble');

  const entrants = [...roles].map(([{ name, model, fusion }, role]) => ({
    name,
    model,
    role,
    fusion: fusion?.name,
  }));
  return { scorers: entrants, built: [...roles.keys()], ensembles, skipped };
}

/** A scorer that is named for one side is not also taken for the other. */
function roleOf(scorers: Scorers, name: string, { baselines, plugins }: Wishes): Entrant['role'] | undefined {
  if (baselines?.includes(name) || (plugins !== 'auto' && plugins?.includes(name))) return undefined;
  const { type, role } = scorers.recipe(name);
  return type === 'ensemble' && !scorers.host.config.scorers?.[name].role ? 'ensemble' : role;
}

async function defaultFusions(scorers: Scorers, auto: boolean): Promise<string[]> {
  if (auto) return ['calibrated'];
  if (await scorers.fusions.validation()) return ['mean', 'calibrated'];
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
  const own = await scorers.encodersOf(baseline);
  for (const plugin of plugins) {
    const shared = (await scorers.encodersOf(plugin)).find(({ name, fingerprint }) =>
      own.some((each) => each.name === name || each.fingerprint === fingerprint),
    );
    if (!shared) continue;
    scorers.host.reporter.warn(
      `"${baseline.name}" and "${plugin.name}" share the encoder "${shared.name}", so expect little gain. ` +
        'A plug-in helps most with an encoder of its own.',
    );
  }
}

function whyNot(skipped: Plan['skipped']): string {
  return skipped.map(({ name, reason }) => `"${name}": ${reason}`).join(' ');
}
