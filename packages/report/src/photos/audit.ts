import type { Reporter } from '@fewfold/core';
import { type Content, type Markup, markup } from '../markup.js';
import { documentOf } from '../page/document.js';
import { path, type Section } from '../page/parts.js';
import { counted, firstOf } from '../text.js';
import type { Findings, Suspects } from './contents.js';
import { caseOf, findingSections } from './findings.js';
import { Gallery, inTurn } from './gallery.js';

const MOST = 30;

export async function auditPage(suspects: Suspects, findings: Findings, reporter: Reporter): Promise<Markup> {
  const { labels, duplicates, outliers, warnings } = suspects;
  const gallery = new Gallery(findings.plan);
  /** Class by class, so that a lone photo in another class is never hidden by the many. */
  const copies = async ({ images, classes }: Suspects['duplicates'][number]): Promise<Content> => {
    const parts = await inTurn(
      findings.classes.filter(({ name }) => classes.includes(name)),
      async (each) => {
        const own = images.filter((image) => each.images.includes(image));
        const name = classes.length > 1 ? markup`<b class="harms">${path(each.name)}</b>` : path(each.name);
        return markup`<p>${name}</p>${await gallery.named(own, 3)}`;
      },
    );
    return markup`<li>${parts}</li>`;
  };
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
        caseOf('Doubtful', { images: [image], actual: label, predicted: answer }, findings, gallery),
    ),
    await section(
      ['duplicates', 'Near-copies', 'sets'],
      'Within a class they add little. Across classes, a label may be wrong.',
      duplicates,
      copies,
    ),
    await section(
      ['outliers', 'Outliers', 'sets'],
      'These are like no other photo, in any class.',
      outliers,
      async ({ image }) => markup`<li>${await gallery.named([image], 1)}</li>`,
    ),
    ...(await findingSections(findings, gallery)),
  ];
  const photos = findings.classes.reduce((sum, { images }) => sum + images.length, 0);
  const title = `An audit of ${counted(photos, 'photo')} in ${findings.classes.length} classes`;
  const summary = markup`<p>It found ${counted(labels.length, 'doubtful label')},
    ${counted(duplicates.length, 'set')} of near-copies and ${counted(outliers.length, 'outlier')}. No file was changed.</p>`;
  return documentOf(
    { origin: 'fewfold audit', title, summary, warnings, sections },
    gallery.thumbnails,
    reporter,
  );
}
