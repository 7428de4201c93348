// YOLO's text files (docs.ultralytics.com/datasets/detect): a class number, then centre and size as shares of the image.
import { createRequire } from 'node:module';
import { basename } from 'node:path';
import { InputError, memo, messageOf } from '@fewfold/core';
import type * as Yaml from 'yaml';
import type { Folder, TextFile } from '../folder.js';
import { fieldsOf, linesOf, splitNamed } from '../names.js';
import { type AnnotationFile, type Format, findImage, type Reading, stemOf, textOf } from './format.js';

const NAME_LIST = /^(classes\.txt|labels\.txt|.*\.names|_darknet\.labels)$/i;
const YAML = /\.ya?ml$/i;
const LINE = /^\s*\d+(\.0*)?([ \t,]+-?[01](\.\d*)?(e-\d+)?){4}(\s|$)/i;

interface Names {
  readonly location: string;
  readonly names: ReadonlyMap<number, string>;
  /** In a set of poses, the numbers after the box are keypoints, and not more corners of an outline. */
  readonly hasKeypoints?: boolean;
}

export const yolo: Format = {
  ending: /\.txt$/i,
  perImage: true,
  recognises: (file, { root }) =>
    LINE.test(file.text()) &&
    (/(^|\/)labels(\/|$)/i.test(file.within.path) || !!findImage(stemOf(file), file, root)),
  read(file, reading) {
    const name = stemOf(file);
    const image = findImage(name, file, reading.root);
    if (!image && !LINE.test(file.text())) return []; // the list of classes, or a note
    const known = namesFor(file, reading);
    return linesOf(file.text()).flatMap((line, i) => {
      if (line.trim() === '') return [];
      const place = `line ${i + 1} of ${file.location}`;
      const [id, ...values] = line
        .trim()
        .split(/[\s,]+/)
        .map(Number);
      const shares = values.length === 5 || known?.hasKeypoints ? values.slice(0, 4) : values;
      const isSound =
        shares.length >= 4 && shares.length % 2 === 0 && shares.every((share) => Math.abs(share) < 2);
      if (!isSound || !Number.isInteger(id) || id < 0) {
        throw new InputError(
          `${place} is not a class number followed by a box's centre and size, as shares of the image. ` +
            'It should look like "0 0.5 0.5 0.25 0.1".',
        );
      }
      const label = known ? (known.names.get(id) ?? '') : String(id);
      if (!label && reading.needsClasses)
        throw new InputError(
          `${place} has the class ${id}, which ${known?.location} does not name. Add it there.`,
        );
      return { place, file: name, image, label, corners: cornersOf(shares), inShares: true };
    });
  },
};

/** More than four numbers are the points of an outline, which gives the box around it. */
function cornersOf(shares: readonly number[]): number[] {
  const [x, y, width, height] = shares;
  if (shares.length === 4) return [x - width / 2, y - height / 2, x + width / 2, y + height / 2];
  const axes = [0, 1].map((axis) => shares.filter((_, i) => i % 2 === axis).sort((a, b) => a - b));
  return [...axes.map((values) => values[0]), ...axes.map((values) => values[values.length - 1])];
}

const namesByFolder = new WeakMap<Folder, Names | null>();

/** From the nearest folder, at or above the file's own, that names the classes. */
function namesFor({ within }: AnnotationFile, { root, warn, needsClasses }: Reading): Names | null {
  return memo(namesByFolder, within.folder, () => {
    const parts = within.path.split('/');
    const paths = [...parts.map((_, i) => parts.slice(0, parts.length - i).join('/')), ''];
    // Roboflow's `train` may be named by itself, and its data.yaml lies beside it.
    if (splitNamed(basename(root.location))) paths.push('..');
    for (const { folder } of paths.flatMap((path) => root.at(path) ?? [])) {
      for (const file of [...folder.filesLike(YAML), ...folder.filesLike(NAME_LIST)]) {
        const names = YAML.test(file.name) ? namesInYaml(file) : namesInList(file);
        if (names) return names;
      }
    }
    if (needsClasses)
      warn(
        `the classes of ${root.location} go by their numbers. To name them, add a classes.txt or a data.yaml.`,
      );
    return null;
  });
}

function namesInList({ location, text }: TextFile): Names {
  return { location, names: new Map(linesOf(text().trim()).map(textOf).entries()) };
}

function namesInYaml({ location, text }: TextFile): Names | undefined {
  if (!/\bnames["']?\s*:/.test(text())) return undefined;
  const { parse }: typeof Yaml = createRequire(import.meta.url)('yaml');
  try {
    // The failsafe schema leaves every value as text, so that `no` and `007` stay the names that they are.
    const { names, kpt_shape: keypoints } = fieldsOf(
      parse(text(), { schema: 'failsafe', logLevel: 'error' }),
    );
    if (typeof names !== 'object' || names === null) throw new Error('"names" is not a list');
    const entries = Object.entries(names).map(([id, name]) => [Number(id), textOf(name)] as const);
    return { location, names: new Map(entries), hasKeypoints: keypoints !== undefined };
  } catch (cause) {
    const fault = messageOf(cause).split('\n')[0].replace(/:$/, '');
    throw new InputError(`cannot read the class names in ${location}: ${fault}. Mend it.`, { cause });
  }
}
