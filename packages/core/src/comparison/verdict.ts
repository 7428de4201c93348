import { listed } from '../errors.js';
import { groupBy } from '../system/group-by.js';
import type { ComparisonRun, EnsembleResult } from './comparison.js';

type Outcome = 'helps' | 'harms' | 'unclear';

type Lead = 'gain' | 'overControl' | 'overCentring' | 'overBestMember';

/** The half-width by which a lead is judged: over classes, or over episodes where the classes are a target's. */
export function marginOf(result: EnsembleResult, lead: Lead = 'gain'): number {
  return result[`${lead}${result.interval === 'episodes' ? '' : 'Class'}Ci95`] ?? 0;
}

/** Which side of zero the gain's interval lies on. */
export function outcomeOf(result: EnsembleResult): Outcome {
  if (result.gain - marginOf(result) > 0) return 'helps';
  return result.gain + marginOf(result) < 0 ? 'harms' : 'unclear';
}

/** The ensembles that the verdict is about. The rule is fixed beforehand, never picked by its test result. */
export function decisive<T extends Pick<EnsembleResult, 'fusion' | 'part'>>(ensembles: readonly T[]): T[] {
  const rule = ensembles.some(({ fusion }) => fusion === 'calibrated') ? 'calibrated' : ensembles[0]?.fusion;
  return ensembles.filter(({ fusion, part }) => fusion === rule && !part);
}

type Results = Pick<ComparisonRun, 'scorers' | 'ensembles'>;

/** Whether each gain is clear, where it comes from, and whether something simpler is as good. */
export function verdictOn(run: Results): string {
  return verdictWith([run], [remarksOn(run, creditFor), remarksOn(run, simplerThan)].flat());
}

/** The short form, over any number of runs. A single run that needs no caveat keeps the remark that matters most. */
export function overallVerdict(runs: readonly Results[]): string {
  const [run] = runs;
  if (runs.length > 1 || caveatsOn(decisive(run.ensembles)).length > 0) return verdictWith(runs, []);
  return verdictWith(runs, [remarksOn(run, simplerThan), remarksOn(run, creditFor)].flat().slice(0, 1));
}

function verdictWith(runs: readonly Results[], remarks: readonly string[]): string {
  const results = runs.flatMap(({ ensembles }) => decisive(ensembles));
  if (results.length === 0) return 'No plug-in was fused with a baseline, so there is no gain to judge.';
  const groups = [...groupBy(results, ({ baseline }) => baseline).values()];
  const subjects = groups.map((group) => {
    const names = new Set(group.map((result) => result.with.join(' + ')));
    return names.size === 1 ? [...names][0] : 'the choice of plug-ins';
  });
  const clauses = groups.map(
    (group, i) => `${subjects[i] === subjects[i - 1] ? '' : `${subjects[i]} `}${clause(group)}`,
  );
  const rules = listed(results.map(({ fusion }) => fusion));
  return [`With ${rules} fusion, ${listed(clauses)}.`, ...remarks, ...caveatsOn(results)].join(' ');
}

function caveatsOn(results: readonly EnsembleResult[]): string[] {
  return [
    results.some(({ transductive }) => transductive) &&
      'That is transductive: each answer also depends on the other queries of its episode.',
    results.some(({ interval }) => interval === 'episodes') &&
      "This rests on the interval over episodes, since a target's classes are all that there are.",
  ].filter((caveat) => caveat !== false);
}

const VERBS: Readonly<Record<Outcome, (baseline: string) => string>> = {
  helps: (baseline) => `helps ${baseline}`,
  harms: (baseline) => `makes ${baseline} worse`,
  unclear: (baseline) => `does not help ${baseline} by a clear margin`,
};

/** About one baseline, with a result for each run. */
function clause(results: readonly EnsembleResult[]): string {
  const [{ baseline }] = results;
  const outcomes = results.map(outcomeOf);
  const gains = results.map(({ gain }) => gain);
  const points = (fraction: number) => (100 * Math.abs(fraction)).toFixed(2);
  const signed = (gain: number) => `${gain < 0 ? '-' : '+'}${points(gain)}`;
  if (results.length === 1)
    return `${VERBS[outcomes[0]](baseline)} (${signed(gains[0])} ± ${points(marginOf(results[0]))} points)`;
  const counts = (['helps', 'harms'] as const).flatMap((outcome) => {
    const count = outcomes.filter((each) => each === outcome).length;
    return count > 0 ? `${VERBS[outcome](baseline)} in ${count === results.length ? 'each' : count}` : [];
  });
  const tally = counts.length > 0 ? listed(counts) : `${VERBS.unclear(baseline)} in any`;
  return `${tally} of the ${results.length} tasks (${signed(Math.min(...gains))} to ${signed(Math.max(...gains))} points)`;
}

/** About the ensembles that help. A remark that holds for several baselines is made once. */
function remarksOn({ scorers, ensembles }: Results, remarkOn: typeof simplerThan): string[] {
  const results = decisive(ensembles);
  const byRemark = groupBy(results, (result) => outcomeOf(result) === 'helps' && remarkOn(result, scorers));
  return [...byRemark].flatMap(([remark, group]) => {
    if (!remark) return [];
    if (group.length === results.length) return remark[0].toUpperCase() + remark.slice(1);
    return `For ${listed(group.map(({ baseline }) => baseline))}, ${remark}`;
  });
}

function creditFor({ credit }: EnsembleResult): string | undefined {
  if (!credit) return undefined;
  const { centring = 0, encoder, method } = credit;
  const parts = [centring, encoder, method];
  const sources = ["centring the baseline's own embeddings", "the plug-in's encoder", "the plug-in's method"];
  return `the largest part of the gain comes from ${sources[parts.indexOf(Math.max(...parts))]}.`;
}

/** The simplest thing over which the ensemble has no clear lead. */
function simplerThan(result: EnsembleResult, scorers: ComparisonRun['scorers']): string | undefined {
  const isUnclear = (lead: Lead) => result[lead] !== undefined && result[lead] <= marginOf(result, lead);
  const { bestMember = '', passes } = result;
  const own = scorers[bestMember]?.passes;
  const saving =
    own && passes && own < passes ? `, with ${own} of the ensemble's ${passes} forward passes` : '';
  const simpler =
    (isUnclear('overCentring') && "a control that only centres the baseline's own embeddings") ||
    (isUnclear('overControl') && "the plug-in's encoder with a basic scorer (the control)") ||
    (isUnclear('overBestMember') && `${bestMember} alone${saving}`);
  return simpler ? `something simpler does about as well: ${simpler}.` : undefined;
}
