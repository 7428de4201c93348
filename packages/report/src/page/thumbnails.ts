import type { ImageRef, Reporter } from '@fewfold/core';
import { decodeImage, featuresOf, sourceOf } from '@fewfold/vision';
import sharp from 'sharp';
import { Markup, markup } from '../markup.js';

/** The longest side in pixels. */
const SIDE = 96;
/** In base 64. With the limit on rows of classes, it keeps a page under 5 MB. */
const BUDGET_BYTES = 2_500_000;

/** The page's images. Each is stored once, as a rule of the style sheet, however often it is shown. */
export class Thumbnails {
  readonly #numbers = new Map<ImageRef, number>();

  show(image: ImageRef): Markup {
    if (featuresOf(image)) return markup``;
    if (!this.#numbers.has(image)) this.#numbers.set(image, this.#numbers.size);
    const { name } = sourceOf(image);
    return markup`<span class="thumb t${this.#numbers.get(image)}" role="img" title="${name}"></span>`;
  }

  /** The rules for all that has been shown. */
  async styles(reporter: Reporter): Promise<Markup> {
    const rules: string[] = [];
    const progress = reporter.progress('thumbnails', this.#numbers.size);
    try {
      for (const [image, number] of this.#numbers) {
        rules.push(`.t${number}{${await declarations(image, BUDGET_BYTES / this.#numbers.size)}}`);
        progress.advance(1);
      }
    } finally {
      progress.finish();
    }
    return new Markup(rules.join('\n'));
  }
}

async function declarations(image: ImageRef, mostBytes: number): Promise<string> {
  const { data, ...raw } = await decodeImage(sourceOf(image));
  const longest = Math.max(raw.width, raw.height);
  for (let side = Math.min(SIDE, longest); ; side = Math.floor(side * 0.8)) {
    // A tiny image is shown enlarged, where its own pixels say more than a blur of them.
    const exact = side === longest && side <= SIDE / 2;
    const small = sharp(data, { raw }).resize(side, side, { fit: 'inside' });
    const text = (await small.webp({ lossless: exact, quality: 80, effort: 1 }).toBuffer()).toString(
      'base64',
    );
    if (text.length <= mostBytes || side <= 16)
      return `background-image:url(data:image/webp;base64,${text})${exact ? ';image-rendering:pixelated' : ''}`;
  }
}
