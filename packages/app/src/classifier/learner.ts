import {
  type Episode,
  type FittedState,
  type Learner,
  type Scorer,
  type Scorers,
  type ScoringModel,
  type Split,
  type SupportFolds,
  topOfRows,
  UnsupportedTaskError,
} from '@fewfold/core';
import { contentOf } from '../workspace/data.js';

/** A scorer by its name. One that needs `train` classes, where there are none, learns from the support's own. */
export class NamedLearner implements Learner {
  constructor(
    readonly name: string,
    private readonly scorers: Scorers,
    private readonly cached: FittedState,
  ) {}

  async modelFor(support: Episode['support']): Promise<ScoringModel> {
    return (await this.build(support, this.cached)).scorer.model;
  }

  /** `fitted` takes what is learnt from the support set. */
  async build(
    support: Episode['support'],
    fitted: FittedState,
  ): Promise<{ scorers: Scorers; scorer: Scorer; isTrainSet: boolean }> {
    try {
      return { scorers: this.scorers, scorer: await this.scorers.get(this.name), isTrainSet: false };
    } catch (error) {
      if (!(error instanceof UnsupportedTaskError) || (await this.scorers.host.resources.split('train')))
        throw error;
    }
    const scorers = this.#trainedOn(
      support.map((images, label) => ({ name: `${label}`, images })),
      fitted,
    );
    const scorer = await scorers.get(this.name).catch((cause) => {
      if (!(cause instanceof UnsupportedTaskError && cause.message.includes('"train"'))) throw cause;
      throw new UnsupportedTaskError(`${cause.message} The support set would do, with more images.`, {
        cause,
      });
    });
    return { scorers, scorer, isTrainSet: true };
  }

  #trainedOn(train: Split, fitted: FittedState): Scorers {
    if (this.scorers.recipe(this.name).options.fit) {
      throw new UnsupportedTaskError(
        `scorer "${this.name}": its "fit" asks for the dataset that it was measured on. Name that with --data.`,
      );
    }
    const { resources } = this.scorers.host;
    return this.scorers.derive({
      fitted,
      resources: {
        ...resources,
        split: async (name) => (name === 'train' ? train : resources.split(name)),
        splitFingerprint: async (name) =>
          name === 'train' ? contentOf(train) : resources.splitFingerprint(name),
      },
    });
  }
}

/** The best score of each support image that the folds hold out. Thresholds that keep a share come from these. */
export async function knownScoresOf(learner: Learner, folds: SupportFolds): Promise<Float32Array> {
  const { scored } = await folds.scores(learner);
  return Float32Array.from(scored.flatMap(({ members }) => topOfRows(members[0].scores)));
}
