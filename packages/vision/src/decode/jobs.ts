import { chunks, groupBy, type ImageRef } from '@fewfold/core';
import { sourceOf } from '@fewfold/datasets';

/** A job's pixels are all in memory at once, so an image with more boxes than this is decoded again for the rest. */
const MOST_BOXES = 256;

/** Divides images into jobs of about `size`. The boxes of one image share a job, which decodes it once. */
export function jobsOf(images: readonly ImageRef[], size: number): ImageRef[][] {
  const byImage = groupBy(images, (image) => sourceOf(image).whole ?? image);
  const jobs: ImageRef[][] = [];
  for (const boxes of [...byImage.values()].flatMap((all) => chunks(all, MOST_BOXES))) {
    const last = jobs.at(-1);
    if (last && last.length < size) last.push(...boxes);
    else jobs.push(boxes);
  }
  return jobs;
}
