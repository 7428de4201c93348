// How the tables and the page name and order the parts of a comparison.
import type { Comparison, ComparisonRun, EnsembleResult } from '@fewfold/core';

export type Task = Pick<ComparisonRun, 'target' | 'way' | 'shot' | 'shapes'>;

/** A file of many shapes has too many runs for a table, so the pooled one stands for them. */
export function shownRuns({ runs, pooled }: Comparison): readonly ComparisonRun[] {
  return pooled?.fittedFor ? [pooled] : [runs, pooled ?? []].flat();
}

/** "5-way 1-shot", or "5-43-way 1-20-shot" for pooled tasks, after the target if there is one. */
export function taskName({ target, way, shot, shapes }: Task): string {
  const range = (ends: readonly number[]) => [...new Set(ends)].join('-');
  const shape = shapes
    ? `${range(shapes.way)}-way ${range(shapes.shot)}-shot, pooled`
    : `${way}-way ${shot}-shot`;
  return target === undefined ? shape : `${target}, ${shape}`;
}

export function ensembleName(ensemble: Pick<EnsembleResult, 'baseline' | 'with'>): string {
  return [ensemble.baseline, ...ensemble.with].join(' + ');
}

export type ShownEnsemble = EnsembleResult & { readonly isControl?: true };

/** Baseline by baseline, with the controls last. Where a baseline has one control only, it is called "control". */
export function ensemblesOf({ ensembles, controlEnsembles }: ComparisonRun): ShownEnsemble[] {
  const controls = controlEnsembles.map((control): ShownEnsemble => {
    const siblings = controlEnsembles.filter(({ baseline }) => baseline === control.baseline);
    const isAlone = new Set(siblings.map(ensembleName)).size === 1;
    return { ...control, with: isAlone ? ['control'] : control.with, isControl: true };
  });
  const order = ensembles.map(({ baseline }) => baseline);
  return [...ensembles, ...controls].sort((a, b) => order.indexOf(a.baseline) - order.indexOf(b.baseline));
}
