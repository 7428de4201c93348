import { listed, listSome, type Reporter } from '@fewfold/core';
import { type Content, markup } from '../markup.js';
import { documentOf } from '../page/document.js';
import { lead, note, table } from '../page/parts.js';
import { Thumbnails } from '../page/thumbnails.js';
import { counted, points } from '../text.js';
import { type Findings, findingSections } from './findings.js';

export interface Accuracies {
  /** 0 for held-out images. */
  readonly folds: number;
  readonly groups?: number;
  /** How many examples of each class the figures rest on, and how many of the dataset's groups those are. */
  readonly tested: Readonly<Record<string, number>>;
  readonly testedGroups?: number;
  /** Whether the examples are boxes in images. */
  readonly boxes?: boolean;
  /** The findings are about the first. */
  readonly scorers: readonly (readonly [name: string, result: Accuracy])[];
  readonly warnings: readonly string[];
}

interface Accuracy {
  readonly accuracy: number;
  readonly balancedAccuracy: number;
  readonly interval: readonly [number, number];
  readonly chosen?: readonly string[];
  readonly keep?: readonly Threshold[];
}

interface Threshold {
  readonly keep: number;
  readonly kept: number;
  readonly accuracy: number | null;
  readonly rejected: number | null;
}

export function render(result: Accuracies, findings: Findings, reporter: Reporter): Promise<string> {
  const { folds, groups, tested, testedGroups, boxes, scorers, warnings } = result;
  const [[name, { accuracy, chosen, keep = [] }]] = scorers;
  const [one, many] = boxes ? ['box', 'boxes'] : ['photo', 'photos'];
  const way = findings.classes.length;
  const support = findings.classes.reduce((sum, { images }) => sum + images.length, 0);
  const counts = Object.values(tested).filter(Boolean);
  const isUnequal = new Set(counts).size > 1;
  const rows = scorers.map(([scorer, each]) => ({
    Scorer: scorer,
    'Accuracy, %': points(each.accuracy, 1),
    '95% interval': each.interval.map((end) => points(end, 1)).join(' to '),
    ...(isUnequal && { 'Balanced accuracy, %': points(each.balancedAccuracy, 1) }),
  }));
  const together = groups !== undefined && `, in ${counted(groups, 'group')} that are kept together`;
  const interval =
    testedGroups !== undefined &&
    `The interval counts the ${counted(testedGroups, 'group')} that were tested, not their ${many}.`;
  const summary = [
    markup`<p>
      The support set has ${counted(support, one, many)} of ${counted(way, 'class', 'classes')}${together}.
      ${folds > 0 && `Each group was answered from the others, in ${folds} folds.`}
      ${interval}
      The sections below are about <b>${name}</b>${chosen && `, which chose ${listed(chosen)}`}.
    </p>`,
    coverage(tested),
    table(rows),
    isUnequal && note`The classes differ in size. Balanced accuracy weighs them equally.`,
  ];
  const thumbnails = new Thumbnails(findings.plan);
  const sections = findingSections(findings, thumbnails);
  if (keep.length > 0) sections.push(['keep', 'None of these', keeping(keep)]);
  const total = counts.reduce((sum, count) => sum + count, 0);
  const subject =
    folds > 0
      ? `${counted(total, one, many)} in cross-validation`
      : counted(total, `held-out ${one}`, `held-out ${many}`);
  const part = counts.length < way ? `, of ${counts.length} of the ${way} classes` : '';
  const title = `${points(accuracy, 1)}% right on ${subject}${part}`;
  return documentOf({ origin: 'fewfold evaluate', title, summary, warnings, sections }, thumbnails, reporter);
}

function coverage(tested: Accuracies['tested']): Content {
  const covered = Object.keys(tested).filter((name) => tested[name] > 0);
  const missing = Object.keys(tested).filter((name) => !tested[name]);
  if (missing.length === 0) return false;
  return markup`<p><b class="harms">Tested:</b> ${listSome(covered, 12)}.</p>
    <p><b class="harms">Not tested:</b> ${listSome(missing, 12)}.</p>`;
}

function keeping(thresholds: readonly Threshold[]): Content {
  const percent = (share: number | null) => (share === null ? '-' : points(share, 1));
  const rows = thresholds.map(({ keep, kept, accuracy, rejected }) => ({
    Threshold: markup`<code>--keep ${keep}</code>`,
    'Known kept, %': percent(kept),
    'Right among them, %': percent(accuracy),
    'Strangers rejected, %': percent(rejected),
  }));
  return [
    lead`What each threshold keeps and turns away. The last column needs <code>--strangers</code>.`,
    table(rows),
  ];
}
