import { type Comparison, type ComparisonRun, listed } from '@fewfold/core';
import { shownRuns, taskName } from '../runs.js';
import { counted } from '../text.js';

const RULES = new Map([
  ['mean', "mean (the average of the members' scores)"],
  ['calibrated', 'calibrated (weights fitted on validation classes)'],
]);

export function captionOf(comparison: Comparison): string {
  const { seed, fitSeed, data, maxPerClass, sweep } = comparison;
  const runs = shownRuns(comparison);
  const onTargets = runs[0]?.target !== undefined;
  const samples = runs.map(sampleOf);
  const sample =
    new Set(samples).size === 1
      ? samples[0]
      : listed(samples.map((each, i) => `${each} (${runs[i].target ?? taskName(runs[i])})`));
  const scorers = runs.flatMap((run) => Object.values(run.scorers));
  const ensembles = runs.flatMap((run) => run.ensembles);
  const hasControl = (sweep || !onTargets) && scorers.some(({ role }) => role === 'control');
  const hasDifferences = !sweep && !onTargets && runs.some(({ differences }) => differences?.length);
  const unbalanced = scorers.find((each) => each.unbalanced)?.unbalanced;
  const fitSeeds = sweep?.fitSeeds ?? [fitSeed];
  const over = onTargets ? "episodes, since a target's classes are all that there are" : 'test classes';
  const overSeeds = fitSeeds.length > 1 ? ', as the mean ± the standard deviation over fit seeds' : '';
  const spread = sweep ? overSeeds : ', ± its 95% interval over episodes';
  const gainSpread = sweep ? '' : `, ± its 95% interval over ${over}`;
  const limit = maxPerClass ? `, the first ${maxPerClass} images of each class` : '';
  const rules = listed(ensembles.map(({ fusion }) => RULES.get(fusion) ?? fusion));
  const sentences = [
    `Accuracy in % on ${sample}, seed ${seed}${spread}.`,
    data && `${onTargets ? 'Fitted on' : 'Data:'} ${data}${limit}.`,
    onTargets && `Targets: ${listed(runs.map(({ target, classes }) => `${target} (${classes} classes)`))}.`,
    `${fitSeeds.length > 1 ? 'Fit seeds' : 'Fit seed'} ${listed(fitSeeds.map(String))}.`,
    rules && `Gain is in points over the baseline on the same episodes${gainSpread}. Fusion: ${rules}.`,
    unbalanced &&
      `Unbalanced is the same model on queries in shares from Dirichlet(${unbalanced.dirichlet}).`,
    hasDifferences && 'A difference of baselines is paired, ± its intervals over episodes / over classes.',
    sweep?.rows.some(({ settings }) => Object.keys(settings).length > 0) &&
      'Every setting was measured on the test classes, so the best row looks better than it is.',
    ensembles.some(({ auto }) => auto) && 'The plug-ins were chosen on validation classes.',
    hasControl && "The control is a nearest centroid on the plug-in's encoder.",
  ];
  return sentences.filter(Boolean).join(' ');
}

function sampleOf({ target, episodes, classes, way, query, dirichlet, shapes }: ComparisonRun): string {
  const source = target === undefined ? ` from ${classes} test classes` : '';
  if (shapes) return `${counted(episodes, 'episode')} of unequal way and shot${source}`;
  const shares = dirichlet ? ` on average, in shares from Dirichlet(${dirichlet})` : '';
  const count = counted(episodes, target === undefined ? 'episode' : `${way}-way episode`);
  return `${count}${source} with ${counted(query, 'query', 'queries')} per class${shares}`;
}
