import type { Comparison, Reporter } from '@fewfold/core';
import { featuresOf } from '@fewfold/datasets';
import type { OnnxEncoder } from '@fewfold/vision';
import type { Report } from '../contents.js';
import { project } from '../evidence/projections.js';
import { listed } from '../text.js';
import { calibration } from './calibration.js';
import { classes } from './classes.js';
import { credit } from './credit.js';
import { documentOf } from './document.js';
import { embeddings } from './embeddings.js';
import { examples } from './examples.js';
import { accuracy, breakdown } from './figures.js';
import { gains } from './gains.js';
import { overview } from './overview.js';
import { repeat } from './repeat.js';
import { shots } from './shots.js';
import { subjectsOf } from './subjects.js';
import { Thumbnails } from './thumbnails.js';

export async function page(report: Report, reporter: Reporter): Promise<string> {
  const { comparison, encoders, provenance } = report;
  const { runs, seed, warnings } = comparison;
  const subjects = subjectsOf(report);
  const fused = subjects.filter(({ study }) => study.hasEnsemble);
  const plans = encoders.map(({ encoder }) => (encoder as Partial<OnnxEncoder>).inspection?.feed.plan);
  const thumbnails = new Thumbnails(plans.find((plan) => plan?.range));
  const [first] = report.runs[0].episodes;
  const hasImages = !featuresOf(first.support[0][0]);
  const sections = [
    overview(comparison),
    accuracy(runs),
    shots(runs),
    fused.length > 0 && credit(runs.filter(({ ensembles }) => ensembles.length > 0)),
    fused.length > 0 && breakdown(runs.filter(({ ensembles }) => ensembles.length > 0)),
    classes(subjects, thumbnails),
    calibration(subjects),
    fused.length > 0 && hasImages && examples(fused, thumbnails),
    encoders.length > 0 && embeddings(await project(encoders, report.runs[0].episodes, seed)),
    repeat(report),
  ];
  const [origin, title] = [`fewfold report on ${provenance.dataset}`, titleOf(comparison)];
  return documentOf({ origin, title, summary: gains(comparison), warnings, sections }, thumbnails, reporter);
}

function titleOf({ runs }: Comparison): string {
  const ensembles = runs.flatMap((run) => run.ensembles);
  if (ensembles.length === 0) return `Accuracy of ${listed(runs.flatMap((run) => Object.keys(run.scorers)))}`;
  const plugins = new Set(ensembles.map((each) => each.with.join(' + ')));
  const baselines = listed(ensembles.map(({ baseline }) => baseline));
  return `Does ${plugins.size === 1 ? [...plugins][0] : 'a plug-in'} improve ${baselines}?`;
}
