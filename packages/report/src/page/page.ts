import { type Comparison, decisive, type Episode, listed, type Reporter } from '@fewfold/core';
import { featuresOf } from '@fewfold/datasets';
import type { OnnxEncoder } from '@fewfold/vision';
import type { Study } from '../evidence/study.js';
import { taskName } from '../runs.js';
import { calibration } from './calibration.js';
import { classes } from './classes.js';
import { documentOf, type Section } from './document.js';
import { embeddings, type UsedEncoder } from './embeddings.js';
import { examples } from './examples.js';
import { accuracy, breakdown, credit, overview } from './figures.js';
import { gains } from './gains.js';
import type { Subject } from './parts.js';
import { type Provenance, repeat } from './repeat.js';
import { shots } from './shots.js';
import { Thumbnails } from './thumbnails.js';

export interface Report {
  readonly comparison: Comparison;
  /** One for each run of the comparison. */
  readonly runs: readonly {
    /** From `studiesOf`, after they have seen every episode. */
    readonly studies: readonly Study[];
    readonly episodes: Iterable<Episode>;
  }[];
  readonly encoders: readonly UsedEncoder[];
  readonly provenance: Provenance;
}

export async function render(report: Report, reporter: Reporter): Promise<string> {
  const { comparison, encoders, provenance } = report;
  const { runs, pooled, seed, warnings } = comparison;
  const subjects = subjectsOf(report);
  const fused = subjects.filter(({ study }) => study.hasEnsemble);
  const fusedRuns = runs.filter(({ ensembles }) => ensembles.length > 0);
  const plans = encoders.map(({ encoder }) => (encoder as Partial<OnnxEncoder>).inspection?.feed.plan);
  const thumbnails = new Thumbnails(plans.find((plan) => plan?.range));
  const [{ episodes }] = report.runs;
  const [first] = episodes;
  const hasImages = !featuresOf(first.support[0][0]);
  const belongTogether = runs[0].target !== undefined || pooled !== undefined;
  const sections: Section[] = [
    ['overview', 'Side by side', belongTogether && overview(comparison)],
    ['accuracy', 'Accuracy', accuracy(runs)],
    ['shots', 'Accuracy against shots', shots(runs)],
    ['credit', 'Where the gain comes from', fused.length > 0 && credit(fusedRuns)],
    ['breakdown', 'Who is right', fused.length > 0 && breakdown(fusedRuns)],
    ['classes', 'Classes', classes(subjects, thumbnails)],
    ['reliability', 'Reliability', calibration(subjects)],
    ['examples', 'Corrected and broken', fused.length > 0 && hasImages && examples(fused, thumbnails)],
    ['embeddings', 'Embeddings', encoders.length > 0 && (await embeddings(encoders, episodes, seed))],
    ['repeat', 'Repeat this run', repeat(comparison, provenance)],
  ];
  const origin = `fewfold report on ${provenance.dataset}`;
  const title = titleOf(comparison);
  return documentOf({ origin, title, summary: gains(comparison), warnings, sections }, thumbnails, reporter);
}

/** Of each run, the ensembles that its verdict is about, or else its scorers. */
function subjectsOf({ comparison, runs }: Report): Subject[] {
  return comparison.runs.flatMap((run, r) => {
    const { studies, episodes } = runs[r];
    const judged = decisive(run.ensembles).map((ensemble) => studies[run.ensembles.indexOf(ensemble)]);
    const task = runs.length > 1 ? `${taskName(run)}: ` : '';
    const shown = judged.length > 0 ? judged : studies;
    return shown.map((study) => ({ title: task + study.answerers.at(-1)?.name, study, episodes }));
  });
}

function titleOf({ runs }: Comparison): string {
  const ensembles = runs.flatMap((run) => run.ensembles);
  if (ensembles.length === 0) return `Accuracy of ${listed(runs.flatMap((run) => Object.keys(run.scorers)))}`;
  const plugins = new Set(ensembles.map((each) => each.with.join(' + ')));
  const baselines = listed(ensembles.map(({ baseline }) => baseline));
  return `Does ${plugins.size === 1 ? [...plugins][0] : 'a plug-in'} improve ${baselines}?`;
}
