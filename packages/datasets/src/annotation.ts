// Tables, COCO, VOC and YOLO all come down to annotations: an image, a class, and perhaps a box and a group.
import { InputError, listSome, memo } from '@fewfold/core';
import type { Example } from './examples.js';
import { type Warn, warnOf } from './folder.js';
import { boxIn, roundToEven } from './images/box.js';
import { type Size, sizeOfImage } from './images/image-size.js';
import type { Box, ImageSource } from './images/image-source.js';
import { LIMITS } from './limits.js';

const PIXELS: Size = [1, 1];

export interface Annotation {
  /** What messages call it, as in "row 3 of labels.csv". */
  readonly place: string;
  /** The image as the row spells it, and the one that was found for that. */
  readonly file: string;
  readonly image: ImageSource | undefined;
  /** Empty where it has none. */
  readonly label: string;
  readonly group?: string;
  /** xmin, ymin, xmax and ymax, in pixels from 0 with the maxima excluded, unless they are `inShares` of the image. */
  readonly corners?: readonly number[];
  readonly inShares?: boolean;
  /** The size that the row states for its image. */
  readonly size?: Size;
}

export function examplesOf(annotations: readonly Annotation[], warn: Warn): Example[] {
  const unlabelled = annotations.find(({ label }) => !label);
  if (unlabelled) throw new InputError(`${unlabelled.place} has no class. Fill it in or remove it.`);
  refuseJoinedClasses(annotations, warn);
  return cutBoxes(annotations, warn);
}

/** The image or box of each annotation, with or without a class. Empty boxes are left out, with a warning. */
export function cutBoxes(annotations: readonly Annotation[], warn: Warn): Example[] {
  refuseMissing(annotations);
  const groups = groupsOfImages(annotations);
  const images = new Map<string, { whole: ImageSource; size?: Size }>();
  const [empty, resized, unsized]: string[][] = [[], [], []];
  const open = (image: ImageSource, { corners, size: stated }: Annotation) => {
    const group = groups.get(image.name)?.group;
    const size = corners && sizeOfImage(image);
    if (size && stated && `${stated}` !== `${size}`)
      resized.push(`${image.name} is ${size.join('x')}, not ${stated.join('x')}`);
    return { whole: group ? { ...image, group } : image, size };
  };
  const examples: Example[] = [];
  for (const annotation of annotations) {
    const { place, label, corners, inShares } = annotation;
    const image = annotation.image as ImageSource;
    const { whole, size } = memo(images, image.name, () => open(image, annotation));
    const scale = inShares ? size : PIXELS;
    if (!corners) examples.push({ image: whole, label });
    else if (!scale) unsized.push(image.name);
    else {
      const box = pixelsOf(annotation, scale);
      if (isEmpty(box, size)) empty.push(place);
      else examples.push({ image: boxIn(whole, box), label });
    }
  }
  warnOf(warn, empty, 'left out boxes that are empty or lie outside their image');
  warnOf(warn, unsized, 'left out the boxes of images whose size cannot be read', 'Replace those images.');
  warnOf(
    warn,
    resized,
    'some images do not have the size that their annotations state, so their boxes may be misplaced',
    'If the images were resized after they were labelled, use the originals. If the boxes were drawn without ' +
      'the EXIF orientation, remove it from those images, or draw the boxes again.',
  );
  return examples;
}

function pixelsOf({ place, corners = [] }: Annotation, scale: Size): Box {
  const box = corners.map((value, i) => roundToEven(value * scale[i % 2]) + 0); // adding 0 turns -0 into 0
  if (box.length !== 4 || !box.every(Number.isFinite))
    throw new InputError(`${place} does not have four numbers for its box. Mend it or remove it.`);
  if (box.some((value) => Math.abs(value) > 2 * LIMITS.side))
    throw new InputError(`${place} has the box ${box.join(', ')}, which no image can hold. Mend it.`);
  const [xmin, ymin, xmax, ymax] = box;
  if (xmax < xmin || ymax < ymin)
    throw new InputError(`${place} has the box ${box.join(', ')}, which ends before it starts. Mend it.`);
  return [xmin, ymin, xmax, ymax];
}

function isEmpty([xmin, ymin, xmax, ymax]: Box, size?: Size): boolean {
  const [width, height] = size ?? [xmax, ymax];
  return Math.min(xmax, width) <= Math.max(xmin, 0) || Math.min(ymax, height) <= Math.max(ymin, 0);
}

function refuseMissing(annotations: readonly Annotation[]): void {
  const missing = new Map<string, string>();
  for (const { image, file, label, place } of annotations)
    if (!image) memo(missing, file, () => `"${file}"${label && ` of class "${label}"`} (${place})`);
  if (missing.size === 0) return;
  throw new InputError(
    `some labelled images are not there: ${listSome([...missing.values()], 3)}. ` +
      'Put them beside their labels or in images/, or remove their labels.',
  );
}

/** The first annotation of each image that names a group. */
function groupsOfImages(annotations: readonly Annotation[]): Map<string, Annotation> {
  const groups = new Map<string, Annotation>();
  for (const annotation of annotations) {
    const { image, file, group, place } = annotation;
    const first = image && group ? memo(groups, image.name, () => annotation) : annotation;
    if (first.group !== group) {
      throw new InputError(
        `${place} puts "${file}" in the group "${group}", and ${first.place} in "${first.group}". ` +
          'Give each image one group.',
      );
    }
  }
  return groups;
}

export function severalClasses(place: string, classes: string): InputError {
  return new InputError(
    `${place} has several classes: ${classes}. fewfold gives each image one class. Remove the rows that have ` +
      'several, keep one class in each, or give each combination a name of its own.',
  );
}

/** `Edema|Mass` beside `Edema` is an image of two classes. With a space it may be one, as `orange juice` is. */
function refuseJoinedClasses(annotations: readonly Annotation[], warn: Warn): void {
  const labels = new Set(annotations.map(({ label }) => label));
  const isJoined = (label: string, separator: RegExp) => {
    const parts = label.split(separator).flatMap((part) => part.trim() || []);
    return parts.length > 1 && parts.every((part) => labels.has(part));
  };
  const hasBarredClass = (label: string) =>
    label.includes('|') && label.split('|').some((part) => labels.has(part.trim()));
  const joined = [...labels].find((label) => isJoined(label, /[;,+]/) || hasBarredClass(label));
  const first = annotations.find(({ label }) => label === joined);
  if (first) throw severalClasses(first.place, `"${joined}"`);
  const doubtful = [...labels].filter((label) => isJoined(label, /[ /&]+/)).map((label) => `"${label}"`);
  warnOf(
    warn,
    doubtful,
    'some classes look like several others joined, and each counts as one class',
    'If those images have several classes, remove their rows or keep one class in each.',
  );
}
