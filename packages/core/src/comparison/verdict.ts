import type { ComparisonRun, EnsembleResult } from './comparison.js';

export type Outcome = 'helps' | 'harms' | 'unclear';

/** Which side of zero the gain's class interval lies on. */
export function outcomeOf({ gain, gainClassCi95 }: EnsembleResult): Outcome {
  if (gain - gainClassCi95 > 0) return 'helps';
  return gain + gainClassCi95 < 0 ? 'harms' : 'unclear';
}

/** The ensembles that the verdict is about. The rule is fixed beforehand, never picked by its test result. */
export function decisive(ensembles: readonly EnsembleResult[]): EnsembleResult[] {
  const rule = ensembles.some(({ fusion }) => fusion === 'calibrated') ? 'calibrated' : ensembles[0]?.fusion;
  return ensembles.filter(({ fusion }) => fusion === rule);
}

export function verdictOn({
  ensembles,
  controlEnsembles,
}: Pick<ComparisonRun, 'ensembles' | 'controlEnsembles'>): string {
  const results = decisive(ensembles);
  if (results.length === 0) return 'No plug-in was fused with a baseline, so there is no gain to judge.';
  const subjects = results.map((result) => result.with.join(' + '));
  const clauses = results.map(
    (result, i) => `${subjects[i] === subjects[i - 1] ? '' : `${subjects[i]} `}${clause(result)}`,
  );
  const helped = results.filter((result) => outcomeOf(result) === 'helps');
  const controls = decisive(controlEnsembles);
  const matched = helped.every(({ baseline, gain }) =>
    controls.some((c) => c.baseline === baseline && c.gain >= gain),
  );
  const credit =
    helped.length > 0 && matched
      ? "; the control gains at least as much, so credit the plug-in's encoder"
      : '';
  return `With ${results[0].fusion} fusion, ${new Intl.ListFormat('en').format(clauses)}${credit}.`;
}

function clause(result: EnsembleResult): string {
  const { baseline, gain, gainClassCi95 } = result;
  const size = `${gain < 0 ? '-' : '+'}${(100 * Math.abs(gain)).toFixed(2)} ± ${(100 * gainClassCi95).toFixed(2)} points`;
  const outcome = outcomeOf(result);
  if (outcome === 'helps') return `helps ${baseline} (${size})`;
  if (outcome === 'harms') return `makes ${baseline} worse (${size})`;
  return `does not help ${baseline} by a clear margin (${size})`;
}
