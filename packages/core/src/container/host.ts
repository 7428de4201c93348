import type { Config } from '../config/config.js';
import type { Recipe } from '../config/scorer-names.js';
import type { LentSupport, Reporter } from '../context.js';
import type { TaskShape } from '../contracts.js';
import type { FittedState } from './fitted-state.js';
import type { Fingerprinted, Resources } from './resources.js';

/** What an ensemble and its members are fitted for, whatever task they then meet. */
export interface PinnedFit extends TaskShape {
  readonly fitSeed?: number;
  /** Of `train` and `val`. */
  readonly maxPerClass?: number;
}

/** What scorers are built from. */
export interface Host {
  readonly config: Config;
  /** Where given, these stand for their names, and the configuration is not consulted. A bundle has them. */
  readonly recipes?: readonly Recipe[];
  /** Picks among checkpoints by shot, and is what everything is fitted on `val` for. */
  readonly task: TaskShape;
  /** Set where the task is an ensemble's own. */
  readonly pinned?: PinnedFit;
  readonly resources: Resources;
  /** Set where the scorers are fitted for one support set. */
  readonly support?: () => Promise<LentSupport & Fingerprinted>;
  readonly fitted: FittedState;
  readonly reporter: Reporter;
  readonly fitSeed: number;
  readonly threads: number;
}
