import type { Reporter } from '@fewfold/core';
import { type Content, markup } from '../markup.js';
import { documentOf } from '../page/document.js';
import { path, type Section } from '../page/parts.js';
import { Thumbnails } from '../page/thumbnails.js';
import { counted, firstOf } from '../text.js';
import type { Findings, Suspects } from './contents.js';
import { caseOf, findingSections, named } from './findings.js';

const MOST = 30;

export function auditPage(suspects: Suspects, findings: Findings, reporter: Reporter): Promise<string> {
  const { labels, duplicates, outliers, warnings } = suspects;
  const thumbnails = new Thumbnails(findings.plan);
  /** Class by class, so that a lone photo in another class is never hidden by the many. */
  const copies = ({ images, classes }: Suspects['duplicates'][number]): Content => {
    const parts = findings.classes
      .filter(({ name }) => classes.includes(name))
      .map((each) => {
        const own = images.filter((image) => each.images.includes(image));
        const name = classes.length > 1 ? markup`<b class="harms">${path(each.name)}</b>` : path(each.name);
        return markup`<p>${name}</p>${named(own, thumbnails)}`;
      });
    return markup`<li>${parts}</li>`;
  };
  const section = <T>(
    [id, title, kind]: readonly string[],
    lead: string,
    all: readonly T[],
    render: (item: T) => Content,
  ): Section => ({
    id,
    title,
    lead: all.length === 0 ? 'None were found.' : lead + firstOf(MOST, all),
    body: markup`<ul class="${kind}">${all.slice(0, MOST).map(render)}</ul>`,
  });

  const sections = [
    section(
      ['labels', 'Likely wrong labels', 'cases'],
      'The other photos place each of these in another class. The worst come first, and the last may only be hard.',
      labels,
      ({ image, label, answer }) =>
        caseOf('Doubtful', { images: [image], actual: label, predicted: answer }, findings, thumbnails),
    ),
    section(
      ['duplicates', 'Near-copies', 'sets'],
      'Within a class they add little. Across classes, a label may be wrong.',
      duplicates,
      copies,
    ),
    section(
      ['outliers', 'Outliers', 'sets'],
      'These are like no other photo, in any class.',
      outliers,
      ({ image }) => markup`<li>${named([image], thumbnails)}</li>`,
    ),
    ...findingSections(findings, thumbnails),
  ];
  const photos = findings.classes.reduce((sum, { images }) => sum + images.length, 0);
  const title = `An audit of ${counted(photos, 'photo')} in ${findings.classes.length} classes`;
  const summary = markup`<p>It found ${counted(labels.length, 'doubtful label')},
    ${counted(duplicates.length, 'set')} of near-copies and ${counted(outliers.length, 'outlier')}. No file was changed.</p>`;
  return documentOf({ origin: 'fewfold audit', title, summary, warnings, sections }, thumbnails, reporter);
}
