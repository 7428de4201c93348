// The sections that both pages have.
import type { ImageRef } from '@fewfold/core';
import { sourceOf } from '@fewfold/datasets';
import { dot, line, text } from '@observablehq/plot';
import { type Content, markup } from '../markup.js';
import { chart, INK, more, path, type Section, table } from '../page/parts.js';
import type { Thumbnails } from '../page/thumbnails.js';
import { counted, firstOf, points } from '../text.js';
import type { Findings } from './contents.js';

const MOST_CONFUSIONS = 30;
const MOST_CLASSES = 20;
const MOST_SHOWN = 3;
const VIEWS = 4;

export function findingSections(findings: Findings, thumbnails: Thumbnails): (Section | false)[] {
  const wasTested = findings.curve.length > 0;
  return [
    wasTested && confusions(findings, thumbnails),
    wasTested && curve(findings),
    needs(findings),
    findings.plan !== undefined && isPhoto(findings.classes[0].images[0]) && views(findings, thumbnails),
  ];
}

/** The first few images above their files' names, and then the names of the rest. */
export function named(images: readonly ImageRef[], thumbnails: Thumbnails): Content {
  const files = images.map((image) => path(sourceOf(image).name));
  const figures = images
    .slice(0, MOST_SHOWN)
    .map(
      (image, i) => markup`<figure>${thumbnails.view(image)}<figcaption>${files[i]}</figcaption></figure>`,
    );
  return markup`<div><div class="photos">${figures}</div>${more(files.slice(MOST_SHOWN))}</div>`;
}

/** Some images, beside examples of the class that they are filed under and of the one that they were taken for. */
export function caseOf(
  caption: Content,
  { images, actual, predicted }: Findings['confusions'][number],
  { classes }: Findings,
  thumbnails: Thumbnails,
): Content {
  const examples = (heading: string, label: number): Content => {
    const all = classes[label].images;
    const right = all.filter((image) => !images.includes(image));
    const others = right.length > 0 ? right : all.slice(3);
    const photos = others.every(isPhoto)
      ? markup`<div class="photos">${spread(others, 3).map((image) => thumbnails.view(image))}</div>`
      : markup`<small>The bundle keeps no photos.</small>`;
    return markup`<div><p><small>${heading}</small> <b>${path(classes[label].name)}</b></p>
      ${photos}</div>`;
  };
  return markup`<li><div><p>${caption}</p>${named(images, thumbnails)}</div>
    ${examples('Labelled', actual)}${examples('Taken for', predicted)}</li>`;
}

function confusions(findings: Findings, thumbnails: Thumbnails): Section {
  const all = findings.confusions;
  const cases = all
    .slice(0, MOST_CONFUSIONS)
    .map((each) => caseOf(counted(each.images.length, 'photo'), each, findings, thumbnails));
  return {
    id: 'confusions',
    title: 'Confusions',
    lead:
      all.length === 0
        ? 'No photo was taken for another class.'
        : 'The photos that were answered wrongly, as the model sees them, beside support photos of both classes.' +
          firstOf(MOST_CONFUSIONS, all),
    body: markup`<ul class="cases">${cases}</ul>`,
  };
}

function curve({ curve: all }: Findings): Section {
  const place = { x: 'shot', y: ({ accuracy }: { accuracy: number }) => 100 * accuracy };
  const plot = chart('Accuracy against the number of photos per class', {
    width: 520,
    height: 300,
    marginTop: 24,
    x: {
      grid: true,
      label: 'Photos per class',
      ticks: all.map(({ shot }) => shot),
      tickFormat: 'd',
      inset: 20,
    },
    y: {
      grid: true,
      label: 'Accuracy, %',
      domain: [10 * Math.floor(9 * Math.min(...all.map((each) => each.accuracy))), 100],
    },
    marks: [
      line(all, { ...place, stroke: INK.ensemble }),
      dot(all, { ...place, fill: INK.ensemble, r: 4 }),
      text(all, { ...place, text: ({ accuracy }) => points(accuracy, 1), dy: -12 }),
    ],
  });
  return {
    id: 'curve',
    title: 'Would more photos help?',
    lead:
      'The same photos were answered from random parts of the support set. The last point uses all of it, and stands ' +
      'at the median size of a class. While the line still climbs, more photos will help.',
    body: plot,
  };
}

function needs({ classes, confusions: all }: Findings): Section {
  const recalls = classes.flatMap(({ recall }) => recall ?? []);
  const mean = recalls.reduce((sum, recall) => sum + recall, 0) / recalls.length;
  const needy = classes
    .map((each, label) => ({ ...each, rival: all.find(({ actual }) => actual === label)?.predicted }))
    .filter(
      ({ recall, images }) => images.length === 1 || (recall !== null && recall < 1 && recall <= mean + 1e-9),
    )
    .sort((a, b) => (a.recall ?? 0) - (b.recall ?? 0) || a.groups - b.groups);
  const rows = needy
    .slice(0, MOST_CLASSES)
    .map(({ name, rival, recall, images, groups }) => [
      path(name),
      rival !== undefined && path(classes[rival].name),
      recall === null ? '-' : points(recall, 0),
      images.length,
      groups,
    ]);
  return {
    id: 'classes',
    title: 'Classes that need more',
    lead:
      needy.length === 0
        ? 'No class stands out.'
        : 'Those that do no better than the average, or have one photo. Look-alikes form one group and teach little ' +
          `more than one photo, so take the new ones elsewhere, or on another day.${firstOf(MOST_CLASSES, needy)}`,
    body:
      rows.length > 0 && table(['Class', 'Most often taken for', 'Recall, %', 'Photos', 'Groups'], rows, 2),
  };
}

function views({ classes }: Findings, thumbnails: Thumbnails): Section {
  const pair = (image: ImageRef): Content =>
    markup`<li class="photos">${thumbnails.show(image)}${thumbnails.view(image)}</li>`;
  const pairs = spread(classes, VIEWS).map(({ images }) => pair(images[0]));
  return {
    id: 'view',
    title: 'What the model sees',
    lead: markup`Whole photos, each beside its view. If a crop cuts off what matters, use <code>pad</code> in
      the encoder's <code>preprocess</code>.`,
    body: markup`<ul class="sets">${pairs}</ul>`,
  };
}

/** Evenly spaced, since neighbours by name are often alike. */
function spread<T>(items: readonly T[], most: number): T[] {
  const count = Math.min(most, items.length);
  return Array.from({ length: count }, (_, i) => items[Math.floor((i * items.length) / count)]);
}

function isPhoto(image: ImageRef): boolean {
  return sourceOf(image).kind !== 'stored';
}
