import type { Comparison, Reporter } from '@fewfold/core';
import { featuresOf, type OnnxEncoder } from '@fewfold/vision';
import type { Report } from '../contents.js';
import { project } from '../evidence/projections.js';
import { type Markup, markup } from '../markup.js';
import { listed } from '../text.js';
import { calibration } from './calibration.js';
import { classes } from './classes.js';
import { credit } from './credit.js';
import { embeddings } from './embeddings.js';
import { examples } from './examples.js';
import { accuracy, breakdown } from './figures.js';
import { gains } from './gains.js';
import { overview } from './overview.js';
import { repeat } from './repeat.js';
import { shots } from './shots.js';
import { STYLE } from './style.js';
import { subjectsOf } from './subjects.js';
import { Thumbnails } from './thumbnails.js';

export async function page(report: Report, reporter: Reporter): Promise<Markup> {
  const { comparison, encoders, provenance } = report;
  const { runs, seed, warnings } = comparison;
  const subjects = subjectsOf(report);
  const fused = subjects.filter(({ study }) => study.hasEnsemble);
  const thumbnails = new Thumbnails(
    encoders
      .map(({ encoder }) => (encoder as Partial<OnnxEncoder>).inspection?.feed.plan.range)
      .find(Boolean),
  );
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
  ].filter((section) => section !== false);
  const title = titleOf(comparison);
  return markup`<!doctype html>
    <html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <link rel="icon" href="data:,">
    <title>${title}</title><style>${STYLE}${await thumbnails.styles(reporter)}</style></head>
    <body><header><p class="note">fewfold report on ${provenance.dataset}</p><h1>${title}</h1>
    ${gains(comparison)}
    ${warnings.length > 0 && warningBox(warnings)}
    </header>
    <nav>${sections.map(({ id, title }) => markup`<a href="#${id}">${title}</a>`)}</nav>
    <main>${sections.map(
      ({ id, title, lead, body }) =>
        markup`<section id="${id}"><h2>${title}</h2><p class="lead">${lead}</p>${body}</section>`,
    )}</main></body></html>
    `;
}

function warningBox(warnings: readonly string[]): Markup {
  const shown = warnings.slice(0, 8);
  if (shown.length < warnings.length)
    shown.push(`${warnings.length - shown.length} more are in the JSON below.`);
  return markup`<aside><b>Warnings</b><ul>${shown.map((each) => markup`<li>${each}</li>`)}</ul></aside>`;
}

function titleOf({ runs }: Comparison): string {
  const ensembles = runs.flatMap((run) => run.ensembles);
  if (ensembles.length === 0) return `Accuracy of ${listed(runs.flatMap((run) => Object.keys(run.scorers)))}`;
  const teams = new Set(ensembles.map((each) => each.with.join(' + ')));
  const baselines = listed(ensembles.map(({ baseline }) => baseline));
  return `Does ${teams.size === 1 ? [...teams][0] : 'a plug-in'} improve ${baselines}?`;
}
