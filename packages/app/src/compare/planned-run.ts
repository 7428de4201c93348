import type { Scorers } from '@fewfold/core';
import type { EpisodeSet } from './episode-sets.js';
import type { Plan } from './lineup.js';

/** One run of a comparison, with everything fitted and no test episode scored yet. */
export interface PlannedRun {
  readonly set: EpisodeSet;
  readonly scorers: Scorers;
  readonly plan: Plan;
}
