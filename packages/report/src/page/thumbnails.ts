import { type ImageRef, memo, type Reporter } from '@fewfold/core';
import { featuresOf, type Raster, sourceOf } from '@fewfold/datasets';
import { decodeImage, type PixelPlan, viewOf } from '@fewfold/vision';
import sharp from 'sharp';
import { Markup, markup } from '../markup.js';

/** The longest side in pixels. */
const SIDE = 96;
/** In base 64. With the limit on rows of classes, it keeps a page under 5 MB. */
const BUDGET_BYTES = 2_500_000;

/** The page's images. Each is stored once, as a rule of the style sheet, however often it is shown. */
export class Thumbnails {
  readonly #decoders: (() => Promise<Raster>)[] = [];
  readonly #wholes = new Map<ImageRef, number>();
  readonly #views = new Map<ImageRef, number>();

  /** `plan` is the encoder's. Without its `range`, a deep image may be nearly black. */
  constructor(private readonly plan?: PixelPlan) {}

  show(image: ImageRef): Markup {
    return this.#thumbnail(image, this.#wholes, () =>
      decodeImage(sourceOf(image), { range: this.plan?.range }),
    );
  }

  /** The image as the encoder sees it, after its crop. */
  view(image: ImageRef): Markup {
    const { plan } = this;
    if (!plan) return this.show(image);
    // Red and blue stay in their places: a person is looking.
    const color = plan.color === 'bgr' ? 'rgb' : plan.color;
    return this.#thumbnail(image, this.#views, () => viewOf(sourceOf(image), { ...plan, color }));
  }

  /** The rules for all that has been shown. Images are decoded here, one at a time. */
  async styles(reporter: Reporter): Promise<Markup> {
    const rules: string[] = [];
    const progress = reporter.progress('thumbnails', this.#decoders.length);
    try {
      for (const [number, decode] of this.#decoders.entries()) {
        rules.push(
          `.t${number}{${await declarations(await decode(), BUDGET_BYTES / this.#decoders.length)}}`,
        );
        progress.advance(1);
      }
    } finally {
      progress.finish();
    }
    return new Markup(rules.join('\n'));
  }

  #thumbnail(image: ImageRef, numbers: Map<ImageRef, number>, decode: () => Promise<Raster>): Markup {
    if (featuresOf(image)) return markup``;
    const number = memo(numbers, image, () => this.#decoders.push(decode) - 1);
    return markup`<span class="thumb t${number}" role="img" title="${sourceOf(image).name}"></span>`;
  }
}

async function declarations({ data, ...raw }: Raster, mostBytes: number): Promise<string> {
  const longest = Math.max(raw.width, raw.height);
  for (let side = Math.min(SIDE, longest); ; side = Math.floor(side * 0.8)) {
    // A tiny image is shown enlarged, where its own pixels say more than a blur of them.
    const exact = side === longest && side <= SIDE / 2;
    const small = sharp(data, { raw }).resize(side, side, { fit: 'inside' });
    const webp = await small.webp({ lossless: exact, quality: 80, effort: 1 }).toBuffer();
    const text = webp.toString('base64');
    if (text.length <= mostBytes || side <= 16)
      return `background-image:url(data:image/webp;base64,${text})${exact ? ';image-rendering:pixelated' : ''}`;
  }
}
