import { memo } from '../system/memo.js';
import type { ComparisonRun, EnsembleResult } from './comparison.js';

export type Outcome = 'helps' | 'harms' | 'unclear';

/** Which side of zero the gain's class interval lies on. */
export function outcomeOf({ gain, gainClassCi95 }: EnsembleResult): Outcome {
  if (gain - gainClassCi95 > 0) return 'helps';
  return gain + gainClassCi95 < 0 ? 'harms' : 'unclear';
}

/** The ensembles that the verdict is about. The rule is fixed beforehand, never picked by its test result. */
export function decisive<T extends Pick<EnsembleResult, 'fusion' | 'part'>>(ensembles: readonly T[]): T[] {
  const rule = ensembles.some(({ fusion }) => fusion === 'calibrated') ? 'calibrated' : ensembles[0]?.fusion;
  return ensembles.filter(({ fusion, part }) => fusion === rule && !part);
}

export function verdictOn({ scorers, ensembles }: Pick<ComparisonRun, 'scorers' | 'ensembles'>): string {
  const results = decisive(ensembles);
  if (results.length === 0) return 'No plug-in was fused with a baseline, so there is no gain to judge.';
  const subjects = results.map((result) => result.with.join(' + '));
  const clauses = results.map(
    (result, i) => `${subjects[i] === subjects[i - 1] ? '' : `${subjects[i]} `}${clause(result)}`,
  );
  // A remark that holds for several baselines is made once.
  const remarks = new Map<string, string[]>();
  const helped = results.filter((result) => outcomeOf(result) === 'helps');
  for (const result of helped) {
    for (const remark of [creditFor(result), simplerThan(result, scorers)]) {
      if (remark) memo(remarks, remark, () => []).push(result.baseline);
    }
  }
  const sentences = [...remarks].map(([remark, baselines]) =>
    baselines.length === results.length
      ? remark[0].toUpperCase() + remark.slice(1)
      : `For ${listed(baselines)}, ${remark}`,
  );
  if (results.some(({ transductive }) => transductive)) {
    sentences.push('That is transductive: each answer rests on the other queries of its batch.');
  }
  return [`With ${results[0].fusion} fusion, ${listed(clauses)}.`, ...sentences].join(' ');
}

function clause(result: EnsembleResult): string {
  const { baseline, gain, gainClassCi95 } = result;
  const size = `${gain < 0 ? '-' : '+'}${(100 * Math.abs(gain)).toFixed(2)} ± ${(100 * gainClassCi95).toFixed(2)} points`;
  const outcome = outcomeOf(result);
  if (outcome === 'helps') return `helps ${baseline} (${size})`;
  if (outcome === 'harms') return `makes ${baseline} worse (${size})`;
  return `does not help ${baseline} by a clear margin (${size})`;
}

function creditFor({ credit }: EnsembleResult): string | undefined {
  if (!credit) return undefined;
  const { centring = 0, encoder, method } = credit;
  const largest = Math.max(centring, encoder, method);
  const source =
    largest === centring
      ? "centring the baseline's own embeddings"
      : largest === encoder
        ? "the plug-in's encoder"
        : "the plug-in's method";
  return `the largest part of the gain comes from ${source}.`;
}

/** The simplest thing over which the ensemble has no clear lead. */
function simplerThan(result: EnsembleResult, scorers: ComparisonRun['scorers']): string | undefined {
  const isUnclear = (lead?: number, halfWidth = 0) => lead !== undefined && lead <= halfWidth;
  const { bestMember = '', passes } = result;
  const own = scorers[bestMember]?.passes;
  const saving =
    own && passes && own < passes ? `, with ${own} of the ensemble's ${passes} forward passes` : '';
  const simpler =
    (isUnclear(result.overCentring, result.overCentringClassCi95) &&
      "the control on the baseline's own encoder") ||
    (isUnclear(result.overControl, result.overControlClassCi95) && "the control in the plug-in's place") ||
    (isUnclear(result.overBestMember, result.overBestMemberClassCi95) && `${bestMember} alone${saving}`);
  return simpler ? `something simpler is as good, within the interval: ${simpler}.` : undefined;
}

function listed(items: readonly string[]): string {
  return new Intl.ListFormat('en').format(items);
}
