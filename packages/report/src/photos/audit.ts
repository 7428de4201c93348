import type { ImageRef, Reporter } from '@fewfold/core';
import { sourceOf } from '@fewfold/vision';
import { type Content, type Markup, markup } from '../markup.js';
import { path, type Section } from '../page/parts.js';
import { counted, listed } from '../text.js';
import type { Findings, Suspects } from './contents.js';
import { documentOf, firstOf } from './document.js';
import { caseOf, findingSections } from './findings.js';
import { Gallery, inTurn } from './gallery.js';

const MOST = 30;

export async function auditPage(suspects: Suspects, findings: Findings, reporter: Reporter): Promise<Markup> {
  const { labels, duplicates, outliers, warnings } = suspects;
  const gallery = new Gallery(findings.plan);
  const fileOf = (image: ImageRef): Content => path(sourceOf(image).name);
  const set = async (images: readonly ImageRef[], caption: Content): Promise<Content> =>
    markup`<li>${await gallery.show(images, 4)}<p>${caption}</p></li>`;
  const section = async <T>(
    [id, title, kind]: readonly string[],
    lead: string,
    all: readonly T[],
    render: (item: T) => Promise<Content>,
  ): Promise<Section> => ({
    id,
    title,
    lead: all.length === 0 ? 'None were found.' : lead + firstOf(MOST, all),
    body: markup`<ul class="${kind}">${await inTurn(all.slice(0, MOST), render)}</ul>`,
  });

  const sections = [
    await section(
      ['labels', 'Likely wrong labels', 'cases'],
      'The other photos place each of these in another class. The worst come first, and the last may only be hard.',
      labels,
      ({ image, label, answer }) =>
        caseOf(fileOf(image), { images: [image], actual: label, predicted: answer }, findings, gallery),
    ),
    await section(
      ['duplicates', 'Near-copies', 'sets'],
      'Within a class they add little. Across classes, a label may be wrong. Point at a photo for its file.',
      duplicates,
      ({ images, classes }) =>
        set(images, classes.length > 1 ? markup`<b class="harms">${listed(classes)}</b>` : path(classes[0])),
    ),
    await section(
      ['outliers', 'Outliers', 'sets'],
      'These are like no other photo, in any class.',
      outliers,
      ({ image }) => set([image], fileOf(image)),
    ),
    ...(await findingSections(findings, gallery)),
  ];
  const photos = findings.classes.reduce((sum, { images }) => sum + images.length, 0);
  const title = `An audit of ${counted(photos, 'photo')} in ${findings.classes.length} classes`;
  const summary = markup`<p>It found ${counted(labels.length, 'doubtful label')},
    ${counted(duplicates.length, 'set')} of near-copies and ${counted(outliers.length, 'outlier')}. No file was changed.</p>`;
  return documentOf({ command: 'audit', title, summary, warnings, sections }, gallery, reporter);
}
