import { embedAhead, once, recordedState, type Scorer, type Scorers, type Split } from '@fewfold/core';
import { chooseByAnswers, fitCalibration, type Groups, SupportFolds, topOfRows } from '@fewfold/select';
import type { ModelResources } from '@fewfold/vision';
import type { Unlabelled } from '../label/unlabelled.js';
import { imagesIn } from '../workspace/data.js';
import { candidatesOf, isAuto } from './auto.js';
import { NamedLearner } from './learner.js';
import { type Parts, thresholdToKeep } from './support-classifier.js';

/** Where a classifier's scorer comes from: a configuration or a bundle. */
export interface ScorerSource {
  readonly scorers: Scorers;
  readonly models: ModelResources;
  /** The same with no model open yet, so that a bundle holds nothing of the candidates that `auto` passed over. */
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
  /** Whether to keep the held-out scores from which the threshold for any other share follows. */
  readonly knownScores?: boolean;
  /** Photos that will join the support set. They join each fold that calibrates, and have no say in the choice. */
  readonly unlabelled?: Unlabelled;
}

/**
 * Chooses, fits and calibrates a scorer for a support set. It sees nothing of the user's classes but that set, so an
 * estimate that calls it inside each fold pays for the choice too.
 */
export async function fitClassifier(
  source: ScorerSource,
  classes: Split,
  options: FitOptions,
): Promise<Parts> {
  const { scorer: asked, calibrate, keep } = options;
  const { fitSeed, fitted } = source.scorers.host;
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
  const learner = new NamedLearner(
    name,
    fresh ? scorers.derive({ fitted: recorded }) : scorers,
    groups,
    fitted,
  );
  const support = classes.map(({ images }) => images);
  const { scorer, isTrainSet, scorers: own } = await learner.build(support, recorded);
  await embedAhead([scorer], imagesIn(classes));

  const joined = options.unlabelled?.joinedToLearner(learner) ?? learner;
  const { scored } = keep !== undefined || options.knownScores ? await (await folds()).scores(joined) : {};
  const knownScores =
    scored && Float32Array.from(scored.flatMap(({ members }) => topOfRows(members[0].scores)));
  const kept = keep === undefined ? undefined : { threshold: thresholdToKeep(keep, knownScores) };
  const found = calibrate
    ? await fitCalibration(own, scorer, classes, calibrate === 'threshold' && !kept, {
        learner: joined,
        folds,
      })
    : ({ source: 'none' } as const);
  return {
    scorers,
    scorer: source.note ? withChoice(scorer, source.note) : scorer,
    models,
    fitted: record,
    calibration: { ...found, ...kept },
    knownScores,
    isTrainSet,
  };
}

function withChoice(scorer: Scorer, choice: string): Scorer {
  const { unguarded } = scorer;
  return { ...scorer, unguarded: { ...unguarded, choices: [choice, ...(unguarded.choices ?? [])] } };
}
