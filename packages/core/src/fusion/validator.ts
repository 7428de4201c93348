import type { Provider } from '../container/registry.js';
import type { Scorer } from '../container/scorer.js';
import type { Split, TaskShape } from '../contracts.js';
import type { Episode } from '../episodes/episodes.js';
import type { ValidationEpisode } from '../plugin.js';

/** The episodes on which weights, thresholds and members are chosen. */
export interface Validation {
  readonly split: Split;
  readonly shape: TaskShape;
  readonly episodes: readonly Episode[];
}

/** The validation episodes of one shape of task, and all that is chosen on them. The host injects one. */
export interface Validator {
  /** The episodes, where `val` can give any. */
  validation(): Promise<Validation | undefined>;
  /** Should `val` be embedded for anyone, it is embedded for these too, while its images are decoded. */
  expect(scorers: readonly Scorer[]): void;
  /** The members' scores on every episode. `user` is what needs them, for the message. */
  scores(members: readonly Scorer[], user: string): Promise<ValidationEpisode[]>;
  /** Stores a choice that rests on these scorers and on `val`, as their own fitted state is stored. */
  remember<T>(
    key: string,
    version: string,
    scorers: readonly Scorer[],
    choose: () => Promise<T>,
    rule?: Provider,
  ): Promise<T>;
}
