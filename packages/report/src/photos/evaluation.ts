import { listSome, type Reporter } from '@fewfold/core';
import { type Content, markup } from '../markup.js';
import { documentOf } from '../page/document.js';
import { type Section, table } from '../page/parts.js';
import { Thumbnails } from '../page/thumbnails.js';
import { counted, listed, points } from '../text.js';
import type { Accuracies, Findings } from './contents.js';
import { findingSections } from './findings.js';

export function evaluationPage(result: Accuracies, findings: Findings, reporter: Reporter): Promise<string> {
  const { folds, groups, tested, testedGroups, boxes, scorers, warnings } = result;
  const [[name, { accuracy, chosen, keep = [] }]] = scorers;
  const [one, many] = boxes ? ['box', 'boxes'] : ['photo', 'photos'];
  const support = findings.classes.reduce((sum, { images }) => sum + images.length, 0);
  const counts = Object.values(tested).filter(Boolean);
  const isUnequal = new Set(counts).size > 1;
  const header = ['Scorer', 'Accuracy, %', '95% interval', ...(isUnequal ? ['Balanced accuracy, %'] : [])];
  const rows = scorers.map(([scorer, each]) => [
    scorer,
    points(each.accuracy, 1),
    each.interval.map((end) => points(end, 1)).join(' to '),
    ...(isUnequal ? [points(each.balancedAccuracy, 1)] : []),
  ]);
  const summary = markup`<p>The support set has ${counted(support, one, many)} of
    ${counted(findings.classes.length, 'class', 'classes')}${groups !== undefined && `, in ${counted(groups, 'group')} that are kept together`}.
    ${folds > 0 && `Each group was answered from the others, in ${folds} folds.`}
    ${testedGroups !== undefined && `The interval counts the ${counted(testedGroups, 'group')} that were tested, not their ${many}.`}
    The sections below are about <b>${name}</b>${chosen && `, which chose ${listed(chosen)}`}.</p>
    ${coverage(tested)}${table(header, rows)}
    ${isUnequal && markup`<p class="note">The classes differ in size. Balanced accuracy weighs them equally.</p>`}`;
  const thumbnails = new Thumbnails(findings.plan);
  const sections = [...findingSections(findings, thumbnails), keep.length > 0 && keeping(keep)];
  const total = counts.reduce((sum, count) => sum + count, 0);
  const subject =
    folds > 0
      ? `${counted(total, one, many)} in cross-validation`
      : counted(total, `held-out ${one}`, `held-out ${many}`);
  const part =
    counts.length < findings.classes.length
      ? `, of ${counts.length} of the ${findings.classes.length} classes`
      : '';
  const title = `${points(accuracy, 1)}% right on ${subject}${part}`;
  return documentOf({ origin: 'fewfold evaluate', title, summary, warnings, sections }, thumbnails, reporter);
}

function coverage(tested: Accuracies['tested']): Content {
  const names = Object.keys(tested);
  const covered = names.filter((name) => tested[name] > 0);
  const missing = names.filter((name) => !tested[name]);
  return (
    missing.length > 0 &&
    markup`<p><b class="harms">Tested:</b> ${listSome(covered, 12)}.</p>
      <p><b class="harms">Not tested:</b> ${listSome(missing, 12)}.</p>`
  );
}

function keeping(shares: NonNullable<Accuracies['scorers'][number][1]['keep']>): Section {
  const rows = shares.map(({ keep, kept, accuracy, rejected }) => [
    markup`<code>--keep ${keep}</code>`,
    ...[kept, accuracy, rejected].map((share) => (share === null ? '-' : points(share, 1))),
  ]);
  return {
    id: 'keep',
    title: 'None of these',
    lead: markup`What each threshold keeps and turns away. The last column needs <code>--strangers</code>.`,
    body: table(['Threshold', 'Known kept, %', 'Right among them, %', 'Strangers rejected, %'], rows),
  };
}
