import type { ImageRef } from '@fewfold/core';
import { imageFromRaster, type PixelPlan, sourceOf, viewOf } from '@fewfold/vision';
import { type Content, markup } from '../markup.js';
import { Thumbnails } from '../page/thumbnails.js';

/** Shows images as the encoder sees them, after its crop. */
export class Gallery {
  readonly thumbnails: Thumbnails;
  readonly #views = new Map<ImageRef, ImageRef>();

  constructor(private readonly plan?: PixelPlan) {
    this.thumbnails = new Thumbnails(plan?.range);
  }

  /** The first `most` images, and the number of the rest. */
  async show(images: readonly ImageRef[], most: number): Promise<Content> {
    if (!images.every(isPhoto))
      return markup`<div class="photos"><small>The bundle keeps no photos.</small></div>`;
    const shown: Content[] = [];
    for (const image of images.slice(0, most)) shown.push(this.thumbnails.show(await this.#view(image)));
    const rest = images.length - most;
    return markup`<div class="photos">${shown}${rest > 0 && markup`<small>+${rest}</small>`}</div>`;
  }

  async #view(image: ImageRef): Promise<ImageRef> {
    const { plan } = this;
    if (!plan) return image;
    const source = sourceOf(image);
    // Red and blue in their places: a person is looking.
    const natural = plan.color === 'bgr' ? { ...plan, color: 'rgb' as const } : plan;
    const view = this.#views.get(image) ?? imageFromRaster(await viewOf(source, natural), source.name);
    this.#views.set(image, view);
    return view;
  }
}

export function isPhoto(image: ImageRef): boolean {
  return sourceOf(image).kind !== 'stored';
}

/** One after another, so that only one image is being decoded. */
export async function inTurn<T>(
  items: readonly T[],
  render: (item: T) => Promise<Content>,
): Promise<Content[]> {
  const rendered: Content[] = [];
  for (const item of items) rendered.push(await render(item));
  return rendered;
}
