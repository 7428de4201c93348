// COCO's JSON (cocodataset.org/#format-data): `bbox` is x, y, width and height, in pixels.
import { InputError, memo, parseJson } from '@fewfold/core';
import type { Annotation } from '../annotation.js';
import { type Fields, fieldsOf } from '../names.js';
import { type Format, findImage, numberOf, sizeIn, textOf } from './format.js';

const LISTS = [/"images"\s*:\s*\[/i, /"annotations"\s*:\s*\[/i, /"categories"\s*:\s*\[/i];

export const coco: Format = {
  ending: /\.json$/i,
  // Two of the three lists are enough, so that a file which is cut short is still named. Captions share the layout.
  recognises: ({ text }) =>
    !/^\s*\[/.test(text()) &&
    LISTS.filter((list) => list.test(text())).length > 1 &&
    /"(bbox|categories|category_id)"/i.test(text()),
  read(file, { root, warn, needsClasses }) {
    const { location } = file;
    const document = fieldsOf(parseJson(file.text(), location));
    const listOf = (key: string): unknown[] => {
      const list = document[key] ?? (key === 'categories' ? [] : undefined);
      if (Array.isArray(list)) return list;
      throw new InputError(`${location} has no list of "${key}". Export it again in COCO's format.`);
    };
    const byId = (key: string) => {
      const entries = new Map<string, Fields>();
      for (const entry of listOf(key).map(fieldsOf)) {
        const id = textOf(entry.id);
        if (id && entries.has(id))
          throw new InputError(`${location} has two "${key}" with the id ${id}. Mend one.`);
        if (id) entries.set(id, entry);
      }
      return entries;
    };
    const [images, categories] = [byId('images'), byId('categories')];
    const found = new Map<unknown, Pick<Annotation, 'file' | 'image' | 'size'>>();
    let crowds = 0;
    const annotations = listOf('annotations').flatMap((entry, i): Annotation | [] => {
      const { image_id: imageId, category_id: categoryId, bbox, iscrowd } = fieldsOf(entry);
      if (Number(iscrowd)) {
        crowds++;
        return [];
      }
      const place = `annotation ${i + 1} of ${location}`;
      const image = images.get(textOf(imageId)) ?? {};
      const label = textOf(categories.get(textOf(categoryId))?.name);
      const name = textOf(image.file_name);
      if (!name) throw unlisted(place, 'image_id', imageId, '"images" with a "file_name"');
      if (!label && needsClasses)
        throw unlisted(place, 'category_id', categoryId, '"categories" with a "name"');
      const own = memo(found, image, () => ({
        file: name,
        image: findImage(name, file, root),
        size: sizeIn(image),
      }));
      return { place, label, ...own, corners: cornersOf(bbox) };
    });
    if (crowds > 0)
      warn(`left out the boxes of ${location} that mark a crowd and not one object: ${crowds}.`);
    const boxless = annotations.filter(({ corners }) => !corners).length;
    if (boxless === 0 || boxless === annotations.length) return annotations;
    warn(`left out the annotations of ${location} that have no box: ${boxless}.`);
    return annotations.filter(({ corners }) => corners);
  },
};

/** iNaturalist and camera traps label whole images in this format. */
function cornersOf(bbox: unknown): number[] | undefined {
  if (bbox === undefined || bbox === null || (Array.isArray(bbox) && bbox.length === 0)) return undefined;
  const [x, y, width, height] = Array.isArray(bbox) && bbox.length === 4 ? bbox.map(numberOf) : [];
  return [x, y, x + width, y + height];
}

function unlisted(place: string, key: string, id: unknown, list: string): InputError {
  return new InputError(
    `${place} has the "${key}" ${textOf(id) || 'null'}, which is not among the ${list}. Mend it.`,
  );
}
