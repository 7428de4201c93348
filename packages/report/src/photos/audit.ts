import type { ImageRef, Reporter } from '@fewfold/core';
import { type Content, markup } from '../markup.js';
import { documentOf, type Section } from '../page/document.js';
import { bullets, lead, path } from '../page/parts.js';
import { Thumbnails } from '../page/thumbnails.js';
import { counted } from '../text.js';
import { caseOf, type Findings, findingSections, firstOf, MOST_CASES, named } from './findings.js';

export interface Suspects {
  readonly labels: readonly { readonly image: ImageRef; readonly label: number; readonly answer: number }[];
  readonly duplicates: readonly {
    readonly images: readonly ImageRef[];
    readonly classes: readonly string[];
  }[];
  readonly outliers: readonly { readonly image: ImageRef }[];
  readonly warnings: readonly string[];
}

export function render(suspects: Suspects, findings: Findings, reporter: Reporter): Promise<string> {
  const { labels, duplicates, outliers, warnings } = suspects;
  const thumbnails = new Thumbnails(findings.plan);
  const doubtful = ({ image, label, answer }: Suspects['labels'][number]): Content =>
    caseOf('Doubtful', { images: [image], actual: label, predicted: answer }, findings, thumbnails);
  /** Class by class, so that a lone photo in another class is never hidden by the many. */
  const copies = ({ images, classes }: Suspects['duplicates'][number]): Content =>
    findings.classes
      .filter(({ name }) => classes.includes(name))
      .map((each) => {
        const own = images.filter((image) => each.images.includes(image));
        const name = classes.length > 1 ? markup`<b class="harms">${path(each.name)}</b>` : path(each.name);
        return markup`<p>${name}</p>${named(own, thumbnails)}`;
      });
  const lone = ({ image }: Suspects['outliers'][number]): Content => named([image], thumbnails);
  const leads = {
    labels: markup`The other photos place each of these in another class. The worst come first, and the
      last may only be hard.`,
    duplicates: 'Within a class they add little. Across classes, a label may be wrong.',
    outliers: 'These are like no other photo, in any class.',
  };
  const sections: Section[] = [
    ['labels', 'Likely wrong labels', list(leads.labels, 'cases', labels, doubtful)],
    ['duplicates', 'Near-copies', list(leads.duplicates, 'sets', duplicates, copies)],
    ['outliers', 'Outliers', list(leads.outliers, 'sets', outliers, lone)],
    ...findingSections(findings, thumbnails),
  ];
  const photos = findings.classes.reduce((sum, { images }) => sum + images.length, 0);
  const title = `An audit of ${counted(photos, 'photo')} in ${findings.classes.length} classes`;
  const summary = markup`<p>
    It found ${counted(labels.length, 'doubtful label')},
    ${counted(duplicates.length, 'set')} of near-copies and ${counted(outliers.length, 'outlier')}.
    No file was changed.
  </p>`;
  return documentOf({ origin: 'fewfold audit', title, summary, warnings, sections }, thumbnails, reporter);
}

function list<T>(text: Content, kind: string, all: readonly T[], show: (item: T) => Content): Content {
  if (all.length === 0) return lead`None were found.`;
  return [lead`${text}${firstOf(MOST_CASES, all)}`, bullets(all.slice(0, MOST_CASES).map(show), kind)];
}
