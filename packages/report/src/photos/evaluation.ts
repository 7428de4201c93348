import type { Reporter } from '@fewfold/core';
import { type Markup, markup } from '../markup.js';
import { type Section, table } from '../page/parts.js';
import { counted, listed, points } from '../text.js';
import type { Accuracies, Findings } from './contents.js';
import { documentOf } from './document.js';
import { findingSections } from './findings.js';
import { Gallery } from './gallery.js';

export async function evaluationPage(
  result: Accuracies,
  findings: Findings,
  reporter: Reporter,
): Promise<Markup> {
  const { folds, groups, scorers, warnings } = result;
  const [[name, { accuracy, chosen, keep = [] }]] = scorers;
  const photos = findings.classes.reduce((sum, { images }) => sum + images.length, 0);
  const rows = scorers.map(([scorer, each]) => [
    scorer,
    points(each.accuracy, 1),
    each.interval.map((end) => points(end, 1)).join(' to '),
  ]);
  const summary = markup`<p>The support set has ${counted(photos, 'photo')} of
    ${counted(findings.classes.length, 'class', 'classes')}${groups !== undefined && `, in ${counted(groups, 'group')} of look-alikes`}.
    ${folds > 0 && `Each group was answered from the others, in ${folds} folds.`}
    The sections below are about <b>${name}</b>${chosen && `, which chose ${listed(chosen)}`}.</p>
    ${table(['Scorer', 'Accuracy, %', '95% interval'], rows)}`;
  const gallery = new Gallery(findings.plan);
  const sections = [...(await findingSections(findings, gallery)), keep.length > 0 && keeping(keep)];
  const title = `${points(accuracy, 1)}% right ${folds > 0 ? 'in cross-validation' : 'on held-out photos'}`;
  return documentOf({ command: 'evaluate', title, summary, warnings, sections }, gallery, reporter);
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
