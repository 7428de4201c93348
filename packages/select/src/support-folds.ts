import {
  Block,
  createRandom,
  type Episode,
  flatten,
  memo,
  once,
  type Random,
  type ScoringModel,
  type Split,
  UnsupportedTaskError,
  type ValidationEpisode,
} from '@fewfold/core';
import { foldsOf, type Groups } from './folds.js';
import { scoreHeldOut } from './held-out.js';

/** A way to a model. Most have one model for any support set, but some learn from the support's own classes. */
export interface Learner {
  readonly name: string;
  modelFor(support: Episode['support']): Promise<ScoringModel>;
}

const FOLDS = 5;
/** A choice, a scale and a threshold need no more, so a large support set is spared its later folds. */
const ENOUGH_QUERIES = 1000;

/** The folds of a support set on which all is fitted and chosen for it. A learner runs each once at most. */
export class SupportFolds {
  readonly episodes: Episode[] = [];
  readonly #scored = new Map<string, Promise<ValidationEpisode>>();

  constructor(
    readonly support: Split,
    private readonly fitSeed: number,
    readonly groups?: Groups,
  ) {
    const random = createRandom(fitSeed, 'calibration/folds');
    let queries = 0;
    for (const fold of foldsOf(support, FOLDS, random, groups)) {
      if (queries < ENOUGH_QUERIES) this.episodes.push(thinned(fold, random));
      queries += flatten(fold.queries).length;
    }
  }

  score(learner: Learner, fold: number): Promise<ValidationEpisode> {
    return memo(this.#scored, `${fold}/${learner.name}`, () => this.run(learner, this.episodes[fold]));
  }

  /** Any episode, with nothing remembered. */
  async run(learner: Learner, episode: Episode): Promise<ValidationEpisode> {
    const model = await learner.modelFor(episode.support);
    const block = new Block([episode], createRandom(this.fitSeed, 'calibration/query order'));
    return (await scoreHeldOut(model, [block]))[0];
  }

  /**
   * Every fold with the learner's scores on it, or nothing if it cannot run them. Groups make shots unequal, so a
   * learner that refuses those gets plain folds.
   */
  async scores(learner: Learner): Promise<{ episodes: readonly Episode[]; scored: ValidationEpisode[] }> {
    const scored: ValidationEpisode[] = [];
    try {
      for (const fold of this.episodes.keys()) scored.push(await this.score(learner, fold));
      return { episodes: this.episodes, scored };
    } catch (error) {
      if (!(error instanceof UnsupportedTaskError)) throw error;
      return this.groups?.size ? this.#plain().scores(learner) : { episodes: [], scored: [] };
    }
  }

  readonly #plain = once(() => new SupportFolds(this.support, this.fitSeed));
}

function thinned(fold: Episode, random: Random): Episode {
  const kept = new Set(random.shuffle(flatten(fold.queries)).slice(0, ENOUGH_QUERIES));
  return { ...fold, queries: fold.queries.map((queries) => queries.filter((query) => kept.has(query))) };
}
