import {
  type Episode,
  embedAhead,
  flatten,
  once,
  recordedState,
  type Scorer,
  type Scorers,
  supportSet,
} from '@fewfold/core';
import {
  chooseByAnswers,
  fitCalibration,
  type Groups,
  type Learner,
  SupportFolds,
  topOfRows,
} from '@fewfold/select';
import type { ModelResources } from '@fewfold/vision';
import { candidatesOf, isAuto } from './auto.js';
import { classesOf, NamedLearner } from './learner.js';
import { type Parts, thresholdToKeep } from './support-classifier.js';

/** The images of each class. */
export type Support = Episode['support'];

/** Gives a support set, or a part of it, with the unlabelled photos that join each of its classes. */
export type Enlarge = (support: Support) => Support;

/** Where a classifier's scorer comes from: a configuration or a bundle. */
export interface ScorerSource {
  readonly scorers: Scorers;
  readonly models: ModelResources;
  /** For a bundle: the same with no model open yet, so that it holds nothing of the candidates that `auto` passed over. */
  anew?(): Promise<ScorerSource>;
  /** How it differs from what was configured. It joins the scorer's own choices. */
  readonly note?: string;
}

export interface FitOptions {
  /** A scorer's name, or `auto`. */
  readonly scorer: string;
  /** Images that are held out together. It is asked only if there are folds to make. */
  groups(): Promise<Groups | undefined>;
  /** What to fit beside the scorer: the scale of its probabilities, or that and the threshold of `--reject`. */
  readonly calibrate?: 'scale' | 'threshold';
  /** Sets the threshold to keep this share of known images. */
  readonly keep?: number;
  /** Its photos join each fold that calibrates too, and have no say in the choice. */
  readonly enlarge?: Enlarge;
}

/** A scorer, as it was chosen and fitted from one support set and nothing else. */
export interface Fit {
  readonly parts: Parts;
  /** With the unlabelled photos that join it. */
  readonly support: Support;
  /** The best score of each support image, from a fold that held it out. Thresholds come from these. */
  heldOutScores(): Promise<Float32Array>;
  /** The same choice, fitted for a part of the support set. */
  refit(part: Support): Promise<Fit>;
}

/**
 * Chooses, fits and calibrates a scorer for a support set. It sees nothing of the user's classes but that set, so an
 * estimate that calls it inside each fold pays for the choice too.
 */
export async function fitClassifier(
  source: ScorerSource,
  support: Support,
  options: FitOptions,
): Promise<Fit> {
  const { scorer: asked, calibrate, keep, enlarge } = options;
  const { fitSeed, fitted } = source.scorers.host;
  const classes = classesOf(support);
  const groups = once(options.groups);
  const folds = once(async () => new SupportFolds(classes, fitSeed, await groups()));
  const candidates = (name: string) => new NamedLearner(name, source.scorers, groups);
  const { name } = isAuto(asked, source.scorers)
    ? await chooseByAnswers(candidatesOf(asked, source.scorers).map(candidates), await folds())
    : { name: asked };

  const record = new Map<string, Uint8Array>();
  const recorded = recordedState(fitted, record);
  const fresh = await source.anew?.();
  const { scorers, models } = fresh ?? source;
  const recording = fresh ? scorers.derive({ fitted: recorded }) : scorers;
  const chosen = new NamedLearner(name, recording, groups, fitted);
  const { scorer, isTrainSet, scorers: own } = await chosen.build(support, recorded);
  await embedAhead([scorer], flatten(support));

  const learner = enlarge ? enlarging(chosen, enlarge) : chosen;
  const heldOutScores = async () => {
    const { scored } = await (await folds()).scores(learner);
    return Float32Array.from(scored.flatMap(({ members }) => topOfRows(members[0].scores)));
  };
  const isForBundle = fresh !== undefined;
  // A bundle keeps them, for any share that is asked for later.
  const knownScores = keep !== undefined || isForBundle ? await heldOutScores() : undefined;
  const kept = keep === undefined ? undefined : { threshold: thresholdToKeep(keep, knownScores) };
  const withThreshold = calibrate === 'threshold' && !kept;
  const found = calibrate && (await fitCalibration(own, scorer, classes, withThreshold, { learner, folds }));
  return {
    parts: {
      scorers,
      scorer: source.note ? withChoice(scorer, source.note) : scorer,
      models,
      fitted: record,
      calibration: { source: 'none', ...found, ...kept },
      knownScores,
      isTrainSet,
    },
    support: enlarge?.(support) ?? support,
    heldOutScores,
    refit: (part) => fitClassifier(source, part, { ...options, scorer: scorer.name }),
  };
}

function enlarging(learner: Learner, enlarge: Enlarge): Learner {
  return {
    name: `${learner.name} with unlabelled photos`,
    async modelFor(part) {
      const model = await learner.modelFor(part);
      return { scoreKind: model.scoreKind, adapt: () => model.adapt(supportSet(enlarge(part))) };
    },
  };
}

function withChoice(scorer: Scorer, choice: string): Scorer {
  const { unguarded } = scorer;
  return { ...scorer, unguarded: { ...unguarded, choices: [choice, ...(unguarded.choices ?? [])] } };
}
