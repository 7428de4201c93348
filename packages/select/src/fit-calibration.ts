import {
  blocksOf,
  createRandom,
  type Episode,
  embedAhead,
  flatten,
  imagesOf,
  inLanes,
  type Matrix,
  type Random,
  type Scorer,
  type Scorers,
  type Split,
  type Validation,
  type ValidationEpisode,
} from '@fewfold/core';
import { type Calibration, fitThreshold } from './calibration.js';
import { scoreHeldOut, unlessUnsupported } from './held-out.js';
import { type Learner, SupportFolds } from './support-folds.js';
import { weigh } from './weigh.js';

/** Into how many parts the classes are cut, to play the strangers in turn. */
const PARTS = 5;

/** Where there is no `val`: the folds of the support set, and the scorer as it is refitted inside each. */
export interface OnSupport {
  readonly learner: Learner;
  folds(): Promise<SupportFolds>;
}

type Run = (episodes: readonly Episode[]) => Promise<ValidationEpisode[]>;

/** Fits on `val` where there is one, else on folds of the support set. The threshold is fitted only if wanted. */
export async function fitCalibration(
  scorers: Scorers,
  scorer: Scorer,
  support: Split,
  withThreshold: boolean,
  { learner, folds }: OnSupport = {
    learner: { name: scorer.name, modelFor: async () => scorer.model },
    folds: async () => new SupportFolds(support, scorers.host.fitSeed),
  },
): Promise<Calibration> {
  // A stream for each purpose, since the work on `val` is skipped when it is cached.
  const random = (purpose: string) => createRandom(scorers.host.fitSeed, `calibration/${purpose}`);
  const kind = scorer.model.scoreKind;
  const runAsItIs: Run = async (episodes) => {
    await embedAhead([scorer], imagesOf(episodes));
    return scoreHeldOut(scorer.model, blocksOf(episodes, random('query order'))).catch(unlessUnsupported);
  };
  /** Whether a class's scores are the same with no other class beside it. */
  const isAbsolute = async (episode: Episode): Promise<boolean> => {
    const queries = flatten(episode.queries);
    const alone = { classes: episode.classes.slice(0, 1), support: [episode.support[0]], queries: [queries] };
    const [among, single] = scoresOf(await runAsItIs([episode, alone]));
    return !!single?.data.every((score, row) => isClose(score, among.data[row * among.cols]));
  };
  const fit = async (
    source: 'val' | 'support',
    { episodes: known, scored }: { episodes: readonly Episode[]; scored: ValidationEpisode[] },
    unknown: () => Episode[],
    run: Run,
  ) => {
    if (scored.length === 0) return { source: 'none' } as const;
    // A scorer at chance would get a scale of 0, and then its probabilities would not even show its choice.
    const scale = weigh(scored).weights[0] || 1e-3;
    const episodes = withThreshold ? unknown() : [];
    // Two classes leave one when the other plays the stranger, and most scores mean nothing without a rival.
    const isSound = episodes.every(({ classes }) => classes.length > 1) || (await isAbsolute(known[0]));
    const strangers = isSound ? await run(episodes) : [];
    const threshold =
      strangers.length > 0 ? fitThreshold(kind, scale, scoresOf(scored), scoresOf(strangers)) : undefined;
    return { source, scale, threshold };
  };

  const validation = await scorers.validator.validation();
  if (validation) {
    const strangers = random('strangers');
    const unknown = () => validation.episodes.map((each) => withStrangers(each, validation, strangers));
    const onVal = await scorers.validator.remember<Calibration>(
      'calibration',
      `1/${withThreshold}`,
      [scorer],
      async () => {
        const scored = await scorers.validator.scores([scorer], 'calibration').catch(unlessUnsupported);
        return fit('val', { episodes: validation.episodes, scored }, unknown, runAsItIs);
      },
    );
    if (onVal.source !== 'none') return onVal;
  }
  const own = await folds();
  const known = await own.scores(learner);
  const refitting: Run = (episodes) =>
    inLanes(episodes, 1, (episode) => own.run(learner, episode)).catch(unlessUnsupported);
  return fit('support', known, () => known.episodes.flatMap(withClassesLeftOut), refitting);
}

function isClose(a: number, b: number): boolean {
  return Math.abs(a - b) <= 1e-3 * Math.max(Math.abs(a), Math.abs(b)) + 1e-6;
}

function scoresOf(episodes: readonly ValidationEpisode[]): Matrix[] {
  return episodes.map(({ members }) => members[0].scores);
}

/** The episode's support, with queries of other classes. Where `val` has no others, its last class gives way. */
function withStrangers(episode: Episode, { split, shape }: Validation, random: Random): Episode {
  const others = split.filter(({ name }) => !episode.classes.includes(name));
  if (others.length === 0) return without(episode, (label) => label === shape.way - 1);
  const stranger = () => {
    const { images } = others[random.int(others.length)];
    return images[random.int(images.length)];
  };
  return { ...episode, queries: episode.queries.map((queries) => queries.map(stranger)) };
}

/** Each class is left out of the support once, a fifth of them at a time, and its queries become strangers. */
function withClassesLeftOut(fold: Episode): Episode[] {
  const groups = Math.min(PARTS, fold.classes.length);
  return Array.from({ length: groups }, (_, group) =>
    without(fold, (label) => label % groups === group),
  ).filter(({ queries }) => queries[0].length > 0);
}

function without({ classes, support, queries }: Episode, isLeftOut: (label: number) => boolean): Episode {
  const kept = support.filter((_, label) => !isLeftOut(label));
  const strangers = flatten(queries.filter((_, label) => isLeftOut(label)));
  return {
    classes: classes.filter((_, label) => !isLeftOut(label)),
    support: kept,
    queries: kept.map((_, label) => (label === 0 ? strangers : [])),
  };
}
