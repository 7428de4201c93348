// Tables, COCO, VOC and YOLO all come down to rows of an image, a class, and perhaps a box and a group.
import { InputError, listSome, memo } from '@fewfold/core';
import type { Classes, Warn } from './folder.js';
import { boxIn, roundToEven } from './images/box.js';
import { type Size, sizeOfImage } from './images/image-size.js';
import type { ImageSource } from './images/image-source.js';
import { LIMITS } from './limits.js';

export interface Example {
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

export function classesOfExamples(examples: readonly Example[], warn: Warn): Classes {
  const unlabelled = examples.find(({ label }) => !label);
  if (unlabelled) throw new InputError(`${unlabelled.place} has no class. Fill it in or remove it.`);
  refuseJoinedClasses(examples, warn);
  const classes: Classes = new Map();
  for (const [i, source] of sourcesOfExamples(examples, warn).entries())
    if (source) memo(classes, examples[i].label, () => []).push(source);
  return classes;
}

/** The image or box of each example. An empty box gives `undefined`, and is named in a warning. */
export function sourcesOfExamples(examples: readonly Example[], warn: Warn): (ImageSource | undefined)[] {
  refuseMissing(examples);
  const groups = groupsOfImages(examples);
  const images = new Map<string, { whole: ImageSource; size?: Size }>();
  const [empty, resized, turned, unsized]: string[][] = [[], [], [], []];
  const open = ({ image, corners, size: stated }: Example & { image: ImageSource }) => {
    const group = groups.get(image.name)?.group;
    const header = corners && sizeOfImage(image);
    if (header && stated && `${stated}` !== `${header.size}`) {
      const isStoredSize = header.isTurned && `${stated}` === `${header.size.toReversed()}`;
      const sizes = `${image.name} is ${header.size.join('x')}, not ${stated.join('x')}`;
      (isStoredSize ? turned : resized).push(sizes);
    }
    return { whole: group ? { ...image, group } : image, size: header?.size };
  };
  const sources = examples.map((example) => {
    const { place, corners, inShares, image } = example as Example & { image: ImageSource };
    const { whole, size } = memo(images, image.name, () => open({ ...example, image }));
    if (!corners) return whole;
    if (inShares && !size) return void unsized.push(image.name);
    const [xmin, ymin, xmax, ymax] = pixelsOf(example, inShares ? (size as Size) : [1, 1]);
    const [width, height] = size ?? [xmax, ymax];
    if (Math.min(xmax, width) <= Math.max(xmin, 0) || Math.min(ymax, height) <= Math.max(ymin, 0))
      return void empty.push(place);
    return boxIn(whole, [xmin, ymin, xmax, ymax]);
  });
  const warnOf = (items: string[], fault: string, advice = '') => {
    if (items.length > 0) warn(`${fault}: ${listSome([...new Set(items)], 3)}.${advice}`);
  };
  warnOf(empty, 'left out boxes that are empty or lie outside their image');
  warnOf(unsized, 'left out the boxes of images whose size cannot be read', ' Replace those images.');
  warnOf(
    resized,
    'some images do not have the size that their annotations state, so their boxes may be misplaced',
    ' If the images were resized after they were labelled, use the originals.',
  );
  warnOf(
    turned,
    'some boxes seem to have been drawn without the EXIF orientation, and are cut from the upright image all the same',
    ' Remove the orientation from those images, or draw the boxes again.',
  );
  return sources;
}

function pixelsOf({ place, corners = [] }: Example, scale: Size): number[] {
  const box = corners.map((value, i) => roundToEven(value * scale[i % 2]) + 0); // adding 0 turns -0 into 0
  if (box.length !== 4 || !box.every(Number.isFinite))
    throw new InputError(`${place} does not have four numbers for its box. Mend it or remove it.`);
  if (box.some((value) => Math.abs(value) > 2 * LIMITS.side))
    throw new InputError(`${place} has the box ${box.join(', ')}, which no image can hold. Mend it.`);
  if (box[2] < box[0] || box[3] < box[1])
    throw new InputError(`${place} has the box ${box.join(', ')}, which ends before it starts. Mend it.`);
  return box;
}

function refuseMissing(examples: readonly Example[]): void {
  const missing = new Map<string, string>();
  for (const { image, file, label, place } of examples)
    if (!image) memo(missing, file, () => `"${file}"${label && ` of class "${label}"`} (${place})`);
  if (missing.size === 0) return;
  throw new InputError(
    `some labelled images are not there: ${listSome([...missing.values()], 3)}. ` +
      'Put them beside their labels or in images/, or remove their labels.',
  );
}

/** The first example of each image that names a group. */
function groupsOfImages(examples: readonly Example[]): Map<string, Example> {
  const groups = new Map<string, Example>();
  for (const example of examples) {
    const { image, group, place } = example;
    const first = image && group ? memo(groups, image.name, () => example) : example;
    if (first.group !== group) {
      throw new InputError(
        `${place} puts "${example.file}" in the group "${group}", and ${first.place} in "${first.group}". ` +
          'Give each image one group.',
      );
    }
  }
  return groups;
}

/** `Edema|Mass` beside `Edema` is an image of two classes. With a space it may be one, as `orange juice` is. */
function refuseJoinedClasses(examples: readonly Example[], warn: Warn): void {
  const labels = new Set(examples.map(({ label }) => label));
  const partsOf = (label: string, separator: RegExp) => {
    const parts = label.split(separator).map((part) => part.trim());
    return parts.length > 1 ? parts.filter(Boolean) : [];
  };
  const isJoined = (label: string, separator: RegExp) => {
    const parts = partsOf(label, separator);
    return parts.length > 1 && parts.every((part) => labels.has(part));
  };
  const joined = [...labels].find(
    (label) => isJoined(label, /[;,+]/) || partsOf(label, /\|/).some((part) => labels.has(part)),
  );
  if (joined !== undefined) {
    throw new InputError(
      `${examples.find(({ label }) => label === joined)?.place} has several classes: "${joined}". fewfold gives ` +
        'each image one class. Remove the rows that have several, keep one class in each, or give each ' +
        'combination a name of its own.',
    );
  }
  const doubtful = [...labels].filter((label) => isJoined(label, /[ /&]+/)).map((label) => `"${label}"`);
  if (doubtful.length > 0) {
    warn(
      `some classes look like several others joined, and each counts as one class: ${listSome(doubtful, 3)}. ` +
        'If those images have several classes, remove their rows or keep one class in each.',
    );
  }
}
