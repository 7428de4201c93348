// Label Studio's full JSON export (labelstud.io/guide/export): a list of tasks, each an image with its annotations.
import { unescape as unescapeUrl } from 'node:querystring';
import { InputError, parseJson } from '@fewfold/core';
import { type Annotation, severalClasses } from '../annotation.js';
import { endsLikeImage, type Fields, fieldsOf } from '../names.js';
import { type Format, findImage, numberOf, sizeIn, textOf } from './format.js';

type Answer = Omit<Annotation, 'place' | 'file' | 'image'>;

const listOf = (value: unknown): Fields[] => (Array.isArray(value) ? value.map(fieldsOf) : []);

export const labelStudio: Format = {
  ending: /\.json$/i,
  recognises: ({ text }) =>
    /^\s*\[/.test(text()) && /"result"\s*:/.test(text()) && /"annotations"\s*:/.test(text()),
  read: (file, { root }) =>
    listOf(parseJson(file.text(), file.location)).flatMap(({ data, annotations }, i) => {
      const place = `task ${i + 1} of ${file.location}`;
      const address = Object.values(fieldsOf(data)).map(textOf).map(pathOfUrl).find(endsLikeImage);
      if (!address) throw new InputError(`${place} names no image file. Export the project as COCO instead.`);
      // An upload is stored under its name with eight random digits in front.
      const image =
        findImage(address, file, root) ?? findImage(address.replace(/^.*\/[\da-f]{8}-/, ''), file, root);
      const answers = listOf(annotations)
        .filter(({ was_cancelled: isSkipped }) => !isSkipped)
        .map(({ result }) => answersIn(listOf(result), place))
        .filter(({ length }) => length > 0);
      if (new Set(answers.map((answer) => JSON.stringify(answer))).size > 1)
        throw new InputError(`${place} has annotations that disagree. Keep one of them, and export again.`);
      return (answers[0] ?? []).map((answer) => ({ place, file: address, image, ...answer }));
    }),
};

/** `/data/upload/1/a.jpg`, `/data/local-files/?d=photos/a.jpg`, or a signed address in the cloud. */
function pathOfUrl(url: string): string {
  return unescapeUrl(url.replace(/^.*[?&]d=/, '').replace(/\?.*/, ''));
}

/** The boxes of one annotation, or else its choice for the whole image. */
function answersIn(results: readonly Fields[], place: string): Answer[] {
  const only = (labels: unknown[]): string => {
    if (labels.length < 2) return textOf(labels[0]);
    throw severalClasses(place, labels.map(textOf).join(' and '));
  };
  const boxes = results.flatMap(({ value, original_width: width, original_height: height }) => {
    const { rectanglelabels: labels, ...box } = fieldsOf(value);
    if (!labels) return [];
    if (numberOf(box.rotation))
      throw new InputError(
        `${place} has a rotated box, which is not read. Export the project as COCO instead.`,
      );
    const [x, y, across, down] = [box.x, box.y, box.width, box.height].map(
      (percent) => numberOf(percent) / 100,
    );
    const corners = [x, y, x + across, y + down];
    return { label: only([labels].flat()), corners, inShares: true, size: sizeIn({ width, height }) };
  });
  if (boxes.length > 0 || results.length === 0) return boxes;
  const choices = results.flatMap(({ value }) => fieldsOf(value).choices ?? []);
  if (choices.length > 0) return [{ label: only(choices) }];
  throw new InputError(`${place} has neither choices nor rectangles. Export the project as COCO instead.`);
}
