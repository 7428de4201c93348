import type { Comparison, Episode } from '@fewfold/core';
import type { UsedEncoder } from './evidence/projections.js';
import type { Study } from './evidence/study.js';

export interface Report {
  readonly comparison: Comparison;
  /** One for each run of the comparison. */
  readonly runs: readonly RunEvidence[];
  readonly encoders: readonly UsedEncoder[];
  readonly provenance: Provenance;
}

interface RunEvidence {
  /** From `studiesOf`, after they have seen every episode. */
  readonly studies: readonly Study[];
  /** Gone through several times. */
  readonly episodes: Iterable<Episode>;
}

/** What is needed to repeat a comparison. */
export interface Provenance {
  readonly command: string;
  readonly dataset: string;
  readonly config: unknown;
  readonly hashes: ReadonlyMap<string, string>;
  readonly versions: Readonly<Record<string, string>>;
}
