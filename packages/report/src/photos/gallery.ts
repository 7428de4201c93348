import type { ImageRef } from '@fewfold/core';
import { imageFromRaster, type PixelPlan, sourceOf, viewOf } from '@fewfold/vision';
import { type Content, markup } from '../markup.js';
import { more, path } from '../page/parts.js';
import { Thumbnails } from '../page/thumbnails.js';

/** Shows images as the encoder sees them, after its crop. */
export class Gallery {
  readonly thumbnails: Thumbnails;
  readonly #views = new Map<ImageRef, ImageRef>();

  constructor(private readonly plan?: PixelPlan) {
    this.thumbnails = new Thumbnails(plan?.range);
  }

  /** The first `most` images above their files' names, and then the names of the rest. */
  async named(images: readonly ImageRef[], most: number): Promise<Content> {
    const fileOf = (image: ImageRef) => path(sourceOf(image).name);
    const figure = async (image: ImageRef) =>
      markup`<figure>${await this.thumbnail(image)}<figcaption>${fileOf(image)}</figcaption></figure>`;
    const figures = await inTurn(images.slice(0, most), figure);
    return markup`<div><div class="photos">${figures}</div>${more(images.slice(most).map(fileOf))}</div>`;
  }

  async show(images: readonly ImageRef[]): Promise<Content> {
    if (!images.every(isPhoto)) return markup`<small>The bundle keeps no photos.</small>`;
    return markup`<div class="photos">${await inTurn(images, (image) => this.thumbnail(image))}</div>`;
  }

  async thumbnail(image: ImageRef): Promise<Content> {
    return this.thumbnails.show(await this.#view(image));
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
