import type { Comparison, EnsembleResult } from '@fewfold/core';
import { counted, listed, taskName } from '../text.js';

const RULES = new Map([
  ['mean', "mean (the average of the members' scores)"],
  ['calibrated', 'calibrated (weights fitted on validation classes)'],
]);

export function captionOf({ runs, seed, fitSeed, data, maxPerClass, sweep }: Comparison): string {
  const samples = runs.map(
    ({ episodes, classes, query, dirichlet }) =>
      `${counted(episodes, 'episode')} from ${classes} test classes with ${counted(query, 'query', 'queries')} per class${dirichlet ? ` on average, in shares from Dirichlet(${dirichlet})` : ''}`,
  );
  const sample =
    new Set(samples).size === 1
      ? samples[0]
      : listed(samples.map((each, i) => `${each} (${taskName(runs[i])})`));
  const ensembles: EnsembleResult[] = runs.flatMap((run) => run.ensembles);
  const hasControl = runs.some(({ scorers }) =>
    Object.values(scorers).some(({ role }) => role === 'control'),
  );
  const unbalanced = runs
    .flatMap((run) => Object.values(run.scorers))
    .find((each) => each.unbalanced)?.unbalanced;
  const fitSeeds = sweep?.fitSeeds ?? [fitSeed];
  const spread = !sweep
    ? ', ± its 95% interval over episodes'
    : fitSeeds.length > 1
      ? ', as the mean ± the standard deviation over fit seeds'
      : '';
  return [
    `Accuracy in % on ${sample}, seed ${seed}${spread}.`,
    data && `Data: ${data}${maxPerClass ? `, the first ${maxPerClass} images of each class` : ''}.`,
    `${fitSeeds.length > 1 ? 'Fit seeds' : 'Fit seed'} ${listed(fitSeeds.map(String))}.`,
    ensembles.length > 0 &&
      `Gain is in points over the baseline on the same episodes${sweep ? '' : ', ± its 95% interval over test classes'}. ` +
        `Fusion: ${listed(ensembles.map(({ fusion }) => RULES.get(fusion) ?? fusion))}.`,
    unbalanced &&
      `Unbalanced is the same model on queries in shares from Dirichlet(${unbalanced.dirichlet}).`,
    !sweep &&
      runs.some(({ differences }) => differences?.length) &&
      'A difference of baselines is paired, ± its intervals over episodes / over classes.',
    sweep?.rows.some(({ settings }) => Object.keys(settings).length > 0) &&
      'Every setting was measured on the test classes, so the best row flatters.',
    ensembles.some(({ auto }) => auto) && 'The plug-ins were chosen on validation classes.',
    hasControl && "The control is a nearest centroid on the plug-in's encoder.",
  ]
    .filter(Boolean)
    .join(' ');
}
