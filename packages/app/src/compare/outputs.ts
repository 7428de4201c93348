import { type Comparison, type Encoder, memo, writeAtomically } from '@fewfold/core';
import { checkLatexLabel, latexTable, markdownTable, renderReport, studiesOf } from '@fewfold/report';
import { checkOutputs } from '../workspace/output-paths.js';
import type { PlannedRun } from './lineup.js';
import type { Experiment } from './options.js';
import { hashesOfFiles, provenanceOf } from './provenance.js';

export function checkOutputsOf({ inputs, options }: Experiment): void {
  if (options.latexLabel !== undefined) checkLatexLabel(options.latexLabel);
  const outputs = {
    '--report': options.report,
    '--markdown': options.markdown,
    '--latex': options.latex,
    '--per-query': options.perQuery,
    '--save-episodes': options.saveEpisodes,
  };
  const targets = Object.values(options.target ?? {});
  checkOutputs(outputs, [...inputs, ...targets, options.episodesFile]);
}

export function writeTables({ options }: Experiment, comparison: Comparison): void {
  const { markdown, latex, latexLabel: label } = options;
  if (markdown) writeAtomically(markdown, markdownTable(comparison));
  if (latex) writeAtomically(latex, latexTable(comparison, { label }));
}

/** Observes the runs, and gives the function that writes the page once they are measured. */
export async function prepareReport(
  experiment: Experiment,
  path: string,
  planned: readonly PlannedRun[],
): Promise<(comparison: Comparison) => Promise<void>> {
  const files = await hashesOfFiles(experiment, planned);
  const runs = planned.map(({ set, plan, observers }) => {
    const studies = studiesOf(plan, experiment.seed);
    observers.push(...studies.map((study) => study.add.bind(study)));
    return { episodes: set, studies };
  });
  return async (comparison) => {
    const { pooled } = comparison;
    const contents = {
      // Of a file of many shapes, the page shows the pooled run alone.
      comparison: pooled?.fittedFor ? { ...comparison, runs: [pooled], pooled: undefined } : comparison,
      runs,
      encoders: await encodersOf(planned),
      provenance: await provenanceOf(experiment, planned, files),
    };
    writeAtomically(path, await renderReport(contents, experiment.reporter));
  };
}

/** Each encoder once, by its name. */
async function encodersOf(runs: readonly PlannedRun[]) {
  const used = new Map<string, { encoder: Encoder; users: string[] }>();
  for (const scorer of runs.flatMap(({ plan }) => plan.built)) {
    for (const encoder of await scorer.encoders())
      memo(used, encoder.name, () => ({ encoder, users: [] })).users.push(scorer.name);
  }
  return [...used.values()];
}
