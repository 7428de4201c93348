import type { ImageRef, Reporter } from '@fewfold/core';
import { type DecodeOptions, decodeImage, featuresOf, type Raster, sourceOf } from '@fewfold/vision';
import sharp from 'sharp';
import { Markup, markup } from '../markup.js';

/** The longest side in pixels. */
const SIDE = 96;
/** In base 64. With the limit on rows of classes, it keeps a page under 5 MB. */
const BUDGET_BYTES = 2_500_000;

/** The page's images. Each is stored once, as a rule of the style sheet, however often it is shown. */
export class Thumbnails {
  readonly #numbers = new Map<ImageRef, number>();

  /** `range` is the encoder's, without which a deep image may be nearly black. */
  constructor(private readonly range?: DecodeOptions['range']) {}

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
        const raster = await decodeImage(sourceOf(image), { range: this.range });
        rules.push(`.t${number}{${await declarations(raster, BUDGET_BYTES / this.#numbers.size)}}`);
        progress.advance(1);
      }
    } finally {
      progress.finish();
    }
    return new Markup(rules.join('\n'));
  }
}

async function declarations({ data, ...raw }: Raster, mostBytes: number): Promise<string> {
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
