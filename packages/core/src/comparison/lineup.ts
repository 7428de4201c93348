import type { ScoringModel } from '../contracts.js';
import type { Ensemble } from '../fusion/ensembler.js';
import type { EnsembleResult, ScorerResult } from './comparison.js';

/** What is to be compared. Every member of an ensemble is among `scorers`, and its references among `ensembles`. */
export interface Lineup {
  readonly scorers: readonly ComparedScorer[];
  readonly ensembles: readonly PlannedEnsemble[];
}

export interface ComparedScorer extends Pick<ScorerResult, 'role' | 'fusion' | 'passes' | 'choices'> {
  readonly name: string;
  readonly model: ScoringModel;
}

export interface PlannedEnsemble
  extends Pick<EnsembleResult, 'baseline' | 'with' | 'auto' | 'part' | 'passes' | 'temperatures'> {
  readonly model: Ensemble;
  readonly isControl: boolean;
  /** The baseline with the plug-ins' controls, and with the control on its own encoder, under the same rule. */
  readonly control?: PlannedEnsemble;
  readonly centring?: PlannedEnsemble;
}
