// Pascal VOC's XML, as LabelImg writes it. Its corners count from 1, and both lie inside the box.
import { createRequire } from 'node:module';
import { posix } from 'node:path';
import { InputError, messageOf, once } from '@fewfold/core';
import type * as Xml from 'fast-xml-parser';
import { cleanPath, type Fields, fieldsOf, withoutEnding } from '../names.js';
import { type AnnotationFile, type Format, findImage, numberOf, sizeIn, stemOf, textOf } from './format.js';

const library = once((): typeof Xml => createRequire(import.meta.url)('fast-xml-parser'));
/** A class such as `007` stays text. `htmlEntities` reads `&#233;`, which Python's writers use for accents. */
const parser = once(() => new (library().XMLParser)({ parseTagValue: false, htmlEntities: true }));

export const voc: Format = {
  ending: /\.xml$/i,
  perImage: true,
  recognises: ({ text }) => /<annotation[\s>]/i.test(text()),
  read(file, { root }) {
    const { filename, size, object: objects = [] } = annotationIn(file);
    // The name inside goes stale when a file and its image are renamed together.
    const [stem, stated] = [stemOf(file), posix.basename(cleanPath(textOf(filename)))];
    const name = withoutEnding(stated) === stem ? stated : stem;
    const image = findImage(name, file, root) ?? (stated ? findImage(stated, file, root) : undefined);
    return [objects].flat().map((object, i) => {
      const { name: label, bndbox } = fieldsOf(object);
      const { xmin, ymin, xmax, ymax } = fieldsOf(bndbox);
      const [left, top, right, bottom] = [xmin, ymin, xmax, ymax].map(numberOf);
      // A click with no drag leaves both corners in one place. Tools that count from 0 write a 0 at the edge.
      const start = (first: number, last: number) => (first === last || first === 0 ? first : first - 1);
      return {
        place: `object ${i + 1} of ${file.location}`,
        file: name,
        image,
        label: textOf(label),
        corners: [start(left, right), start(top, bottom), right, bottom],
        size: sizeIn(fieldsOf(size)),
      };
    });
  },
};

function annotationIn({ location, text }: AnnotationFile): Fields {
  const xml = text().trimStart();
  const verdict = library().XMLValidator.validate(xml);
  const invalid = (fault: string) =>
    new InputError(`${location} is not valid XML${fault} Mend it or remove it.`);
  if (verdict !== true) throw invalid(` at line ${verdict.err.line}: ${verdict.err.msg}`);
  try {
    // Well-formed XML of another kind, such as a camera's notes, has no objects.
    return fieldsOf(fieldsOf(parser().parse(xml)).annotation);
  } catch (cause) {
    throw invalid(` (${messageOf(cause)}).`);
  }
}
