import { listSome, type Reporter } from '@fewfold/core';
import { type Content, type Markup, markup } from '../markup.js';
import { documentOf } from '../page/document.js';
import { type Section, table } from '../page/parts.js';
import { counted, listed, points } from '../text.js';
import type { Accuracies, Findings } from './contents.js';
import { findingSections } from './findings.js';
import { Gallery } from './gallery.js';

export async function evaluationPage(
  result: Accuracies,
  findings: Findings,
  reporter: Reporter,
): Promise<Markup> {
  const { folds, groups, test, scorers, warnings } = result;
  const [[name, { accuracy, chosen, keep = [] }]] = scorers;
  const photos = findings.classes.reduce((sum, { images }) => sum + images.length, 0);
  const tested = findings.classes.filter(({ recall }) => recall !== null);
  const answered = tested.reduce((sum, each) => sum + (test?.[each.name] ?? each.images.length), 0);
  const rows = scorers.map(([scorer, each]) => [
    scorer,
    points(each.accuracy, 1),
    each.interval.map((end) => points(end, 1)).join(' to '),
  ]);
  const summary = markup`<p>The support set has ${counted(photos, 'photo')} of
    ${counted(findings.classes.length, 'class', 'classes')}${groups !== undefined && `, in ${counted(groups, 'group')} of look-alikes`}.
    ${folds > 0 && `Each group was answered from the others, in ${folds} folds.`}
    The sections below are about <b>${name}</b>${chosen && `, which chose ${listed(chosen)}`}.</p>
    ${coverage(findings.classes)}${table(['Scorer', 'Accuracy, %', '95% interval'], rows)}`;
  const gallery = new Gallery(findings.plan);
  const sections = [...(await findingSections(findings, gallery)), keep.length > 0 && keeping(keep)];
  const subject =
    folds > 0 ? `${counted(answered, 'photo')} in cross-validation` : counted(answered, 'held-out photo');
  const part =
    tested.length < findings.classes.length
      ? `, of ${tested.length} of the ${findings.classes.length} classes`
      : '';
  const title = `${points(accuracy, 1)}% right on ${subject}${part}`;
  return documentOf(
    { origin: 'fewfold evaluate', title, summary, warnings, sections },
    gallery.thumbnails,
    reporter,
  );
}

/** Names the classes that were tested, or those that were not, whichever are fewer. */
function coverage(classes: Findings['classes']): Content {
  const [tested, untested] = [true, false].map((wanted) =>
    classes.filter(({ recall }) => (recall !== null) === wanted).map(({ name }) => name),
  );
  if (untested.length === 0) return false;
  const names = tested.length < untested.length ? tested : untested;
  const these = names.length === 1 ? 'class was' : 'classes were';
  const claim =
    names === tested
      ? `Only ${names.length === 1 ? 'this' : 'these'} ${these} tested`
      : `${names.length} ${these} not tested`;
  return markup`<p><b class="harms">${claim}:</b> ${listSome(names, 30)}.</p>`;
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
