// The sections that both pages have.
import type { ImageRef } from '@fewfold/core';
import { sourceOf } from '@fewfold/datasets';
import type { PixelPlan } from '@fewfold/vision';
import { dot, line, text } from '@observablehq/plot';
import { type Content, markup } from '../markup.js';
import { chart } from '../page/charts.js';
import type { Section } from '../page/document.js';
import { bullets, INK, lead, more, path, table } from '../page/parts.js';
import type { Thumbnails } from '../page/thumbnails.js';
import { counted, points } from '../text.js';

/** How one scorer did on a user's own classes. Classes are referred to by their place in `classes`. */
export interface Findings {
  /** How the scorer's encoder sees an image. */
  readonly plan?: PixelPlan;
  readonly classes: readonly {
    readonly name: string;
    readonly images: readonly ImageRef[];
    /** Of look-alikes. */
    readonly groups: number;
    readonly recall: number | null;
  }[];
  /** The commonest first. */
  readonly confusions: readonly Confusion[];
  readonly curve: readonly { readonly shot: number; readonly accuracy: number }[];
}

interface Confusion {
  readonly actual: number;
  readonly predicted: number;
  readonly images: readonly ImageRef[];
}

export const MOST_CASES = 30;
const MOST_CLASSES = 20;
const MOST_SHOWN = 3;
const VIEWS = 4;

export function findingSections(findings: Findings, thumbnails: Thumbnails): Section[] {
  const wasTested = findings.curve.length > 0;
  const hasViews = findings.plan !== undefined && isPhoto(findings.classes[0].images[0]);
  return [
    ['confusions', 'Confusions', wasTested && confusions(findings, thumbnails)],
    ['curve', 'Would more photos help?', wasTested && curve(findings)],
    ['classes', 'Classes that need more', needs(findings)],
    ['view', 'What the model sees', hasViews && views(findings, thumbnails)],
  ];
}

/** The first few images above their files' names, and then the names of the rest. */
export function named(images: readonly ImageRef[], thumbnails: Thumbnails): Content {
  const files = images.map((image) => path(sourceOf(image).name));
  const figure = (image: ImageRef, i: number) =>
    markup`<figure>${thumbnails.view(image)}<figcaption>${files[i]}</figcaption></figure>`;
  return markup`<div>
    <div class="photos">${images.slice(0, MOST_SHOWN).map(figure)}</div>
    ${more(files.slice(MOST_SHOWN))}
  </div>`;
}

/** Some images, beside examples of the class that they are filed under and of the one that they were taken for. */
export function caseOf(
  caption: string,
  mistake: Confusion,
  { classes }: Findings,
  thumbnails: Thumbnails,
): Content {
  const examples = (heading: string, { name, images }: Findings['classes'][number]): Content => {
    const right = images.filter((image) => !mistake.images.includes(image));
    const others = right.length > 0 ? right : images.slice(3);
    const photos = others.every(isPhoto)
      ? markup`<div class="photos">${spread(others, 3).map((image) => thumbnails.view(image))}</div>`
      : markup`<small>The bundle keeps no photos.</small>`;
    return markup`<div><p><small>${heading}</small> <b>${path(name)}</b></p>${photos}</div>`;
  };
  return [
    markup`<div><p>${caption}</p>${named(mistake.images, thumbnails)}</div>`,
    examples('Labelled', classes[mistake.actual]),
    examples('Taken for', classes[mistake.predicted]),
  ];
}

export function firstOf(most: number, all: readonly unknown[]): Content {
  return all.length > most && ` These are the first ${most} of ${all.length.toLocaleString('en')}.`;
}

function confusions(findings: Findings, thumbnails: Thumbnails): Content {
  const cases = findings.confusions
    .slice(0, MOST_CASES)
    .map((each) => caseOf(counted(each.images.length, 'photo'), each, findings, thumbnails));
  if (cases.length === 0) return lead`No photo was taken for another class.`;
  return [
    lead`The photos that were answered wrongly, as the model sees them, beside support photos of both
      classes.${firstOf(MOST_CASES, findings.confusions)}`,
    bullets(cases, 'cases'),
  ];
}

function curve({ curve: all }: Findings): Content {
  const shots = all.map(({ shot }) => shot);
  const accuracies = all.map(({ accuracy }) => accuracy);
  const place = { x: shots, y: accuracies.map((accuracy) => 100 * accuracy) };
  const plot = chart('Accuracy against the number of photos per class', {
    width: 520,
    height: 300,
    marginTop: 24,
    grid: true,
    x: { label: 'Photos per class', ticks: shots, tickFormat: 'd', inset: 20 },
    y: { label: 'Accuracy, %', domain: [10 * Math.floor(9 * Math.min(...accuracies)), 100] },
    marks: [
      line(all, { ...place, stroke: INK.ensemble }),
      dot(all, { ...place, fill: INK.ensemble, r: 4 }),
      text(all, { ...place, text: ({ accuracy }) => points(accuracy, 1), dy: -12 }),
    ],
  });
  return [
    lead`The same photos were answered from random parts of the support set. The last point uses all of it,
      and stands at the median size of a class. While the line still climbs, more photos will help.`,
    plot,
  ];
}

function needs({ classes, confusions: all }: Findings): Content {
  const recalls = classes.flatMap(({ recall }) => recall ?? []);
  const mean = recalls.reduce((sum, recall) => sum + recall, 0) / recalls.length;
  const isWeak = (recall: number | null) => recall !== null && recall < 1 && recall <= mean + 1e-9;
  const needy = classes
    .map((each, label) => ({ ...each, rival: all.find(({ actual }) => actual === label) }))
    .filter(({ recall, images }) => images.length === 1 || isWeak(recall))
    .sort((a, b) => (a.recall ?? 0) - (b.recall ?? 0) || a.groups - b.groups);
  if (needy.length === 0) return lead`No class stands out.`;
  const rows = needy.slice(0, MOST_CLASSES).map(({ name, rival, recall, images, groups }) => ({
    Class: path(name),
    'Most often taken for': rival && path(classes[rival.predicted].name),
    'Recall, %': recall === null ? '-' : points(recall, 0),
    Photos: images.length,
    Groups: groups,
  }));
  return [
    lead`Those that do no better than the average, or have one photo. Look-alikes form one group and teach
      little more than one photo, so take the new ones elsewhere, or on another
      day.${firstOf(MOST_CLASSES, needy)}`,
    table(rows, 2),
  ];
}

function views({ classes }: Findings, thumbnails: Thumbnails): Content {
  const pair = (image: ImageRef): Content =>
    markup`<li class="photos">${thumbnails.show(image)}${thumbnails.view(image)}</li>`;
  const pairs = spread(classes, VIEWS).map(({ images }) => pair(images[0]));
  return [
    lead`Whole photos, each beside its view. If a crop cuts off what matters, use <code>pad</code> in the
      encoder's <code>preprocess</code>.`,
    markup`<ul class="sets">${pairs}</ul>`,
  ];
}

/** Evenly spaced, since neighbours by name are often alike. */
function spread<T>(items: readonly T[], most: number): T[] {
  const count = Math.min(most, items.length);
  return Array.from({ length: count }, (_, i) => items[Math.floor((i * items.length) / count)]);
}

function isPhoto(image: ImageRef): boolean {
  return sourceOf(image).kind !== 'stored';
}
