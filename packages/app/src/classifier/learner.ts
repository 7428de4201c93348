import {
  type Episode,
  type FittedState,
  fingerprintOf,
  once,
  type Scorer,
  type Scorers,
  type ScoringModel,
  type Split,
  UnsupportedTaskError,
} from '@fewfold/core';
import { type Groups, type Learner, SupportFolds } from '@fewfold/select';
import { contentOf } from '../workspace/data.js';

interface Built {
  readonly scorers: Scorers;
  readonly scorer: Scorer;
  /** Whether the scorer learnt from the support set, for want of other classes. */
  readonly isTrainSet: boolean;
}

/** A scorer by its name. Where there are no `train` classes, one that needs to learn does so from the support set. */
export class NamedLearner implements Learner {
  constructor(
    readonly name: string,
    private readonly scorers: Scorers,
    private readonly groups: () => Promise<Groups | undefined>,
    /** Where the state that it learns from a fold is kept. */
    private readonly ofFolds: FittedState = scorers.host.fitted,
  ) {}

  async modelFor(support: Episode['support']): Promise<ScoringModel> {
    return (await this.build(support, this.ofFolds)).scorer.model;
  }

  /** `fitted` takes what is learnt from the support set. */
  async build(support: Episode['support'], fitted: FittedState): Promise<Built> {
    const { name, scorers } = this;
    const { split } = scorers.host.resources;
    const isPinned = scorers.recipe(name).options.fit !== undefined;
    try {
      const scorer = await scorers.get(name);
      const inputs = (await scorer.family()).flatMap(({ trace }) => trace.inputs);
      const wantsSupport = !isPinned && inputs.some(({ kind }) => kind === 'support');
      if (!wantsSupport || (await split('train'))) return { scorers, scorer, isTrainSet: false };
    } catch (error) {
      if (!(error instanceof UnsupportedTaskError) || (await split('train'))) throw error;
      if (isPinned) {
        throw new UnsupportedTaskError(
          `scorer "${name}": its "fit" asks for the dataset that it was measured on. Name that with --data.`,
        );
      }
    }
    return this.#fromSupport(support, fitted);
  }

  async #fromSupport(images: Episode['support'], fitted: FittedState): Promise<Built> {
    const { resources, fitSeed } = this.scorers.host;
    const train = classesOf(images);
    let wasTrainRead = false;
    const scorers = this.scorers.derive({
      fitted,
      resources: {
        ...resources,
        async split(name) {
          wasTrainRead ||= name === 'train';
          return name === 'train' ? train : resources.split(name);
        },
        splitFingerprint: async (name) =>
          name === 'train' ? contentOf(train) : resources.splitFingerprint(name),
      },
      support: once(async () => {
        const { episodes: folds } = new SupportFolds(train, fitSeed, await this.groups());
        const sides = [images, ...folds.map(({ queries }) => queries)];
        return { images, folds, fingerprint: fingerprintOf(sides.map(classesOf).map(contentOf)) };
      }),
    });
    const scorer = await scorers.get(this.name).catch((cause) => {
      if (!(cause instanceof UnsupportedTaskError && wasTrainRead)) throw cause;
      throw new UnsupportedTaskError(`${cause.message} The support set would do, with more images.`, {
        cause,
      });
    });
    return { scorers, scorer, isTrainSet: true };
  }
}

/** Scorers never see the names of a support set's classes. */
export function classesOf(support: Episode['support']): Split {
  return support.map((images, label) => ({ name: `${label}`, images }));
}
