import { type Comparison, type EpisodeObserver, InputError, memo, writeAtomically } from '@fewfold/core';
import {
  checkLatexLabel,
  latexTable,
  markdownTable,
  renderReport,
  studiesOf,
  type UsedEncoder,
} from '@fewfold/report';
import { warnOfIdle } from '../options/check-options.js';
import { checkOutputs } from '../workspace/output-paths.js';
import type { Workspace } from '../workspace/workspace.js';
import type { CheckedOptions, CompareOptions } from './options.js';
import { perQueryObservers } from './per-query.js';
import type { PlannedRun } from './planned-run.js';
import { hashesOfFiles, provenanceOf } from './provenance.js';
import { writeStreamed } from './streamed-file.js';

export function checkOutputsOf({ inputs }: Workspace, options: CheckedOptions): void {
  const { report, markdown, latex, perQuery, saveEpisodes, episodesFile } = options;
  const targets = Object.values(options.target ?? {});
  if (targets.length > 1 && (saveEpisodes ?? episodesFile) !== undefined) {
    throw new InputError(
      `an episode file holds the episodes of one dataset, so give one --target with --${saveEpisodes === undefined ? 'episodes-file' : 'save-episodes'}.`,
    );
  }
  if (latex === undefined) warnOfIdle(options, ['latexLabel'], 'without --latex');
  if (options.latexLabel !== undefined) checkLatexLabel(options.latexLabel);
  const outputs = {
    '--report': report,
    '--markdown': markdown,
    '--latex': latex,
    '--per-query': perQuery,
    '--save-episodes': saveEpisodes,
  };
  checkOutputs(outputs, [...inputs, ...targets, episodesFile]);
}

/** Calls `measure` with each run's observers, and writes the files that were asked for. */
export async function withOutputs<Result extends Comparison>(
  workspace: Workspace,
  options: CompareOptions,
  runs: readonly PlannedRun[],
  measure: (observers: readonly EpisodeObserver[][]) => Promise<Result>,
): Promise<Result> {
  const { report, markdown, latex, perQuery } = options;
  const files = report ? await hashesOfFiles(workspace, options, runs) : new Map();
  const studies = runs.map(({ plan }) => (report ? studiesOf(plan, workspace.seed) : []));
  const observers = studies.map((all) => all.map((study): EpisodeObserver => study.add.bind(study)));
  const comparison = await (perQuery
    ? writeStreamed(perQuery, (append) =>
        measure(perQueryObservers(runs, append).map((observer, run) => [observer, ...observers[run]])),
      )
    : measure(observers));
  if (markdown) writeAtomically(markdown, markdownTable(comparison));
  if (latex) writeAtomically(latex, latexTable(comparison, { label: options.latexLabel }));
  if (report) {
    const { pooled } = comparison;
    const contents = {
      // Of a file of many shapes, the page shows the pooled run alone.
      comparison: pooled?.fittedFor ? { ...comparison, runs: [pooled], pooled: undefined } : comparison,
      runs: runs.map(({ set }, run) => ({ episodes: set, studies: studies[run] })),
      encoders: await encodersOf(runs),
      provenance: await provenanceOf(workspace, options, runs, files),
    };
    writeAtomically(report, await renderReport(contents, workspace.reporter));
  }
  return comparison;
}

/** Each encoder once, by its name. */
async function encodersOf(runs: readonly PlannedRun[]): Promise<UsedEncoder[]> {
  const used = new Map<string, UsedEncoder & { users: string[] }>();
  for (const { plan } of runs) {
    for (const scorer of plan.built) {
      for (const encoder of await scorer.encoders())
        memo(used, encoder.name, () => ({ encoder, users: [] })).users.push(scorer.name);
    }
  }
  return [...used.values()];
}
