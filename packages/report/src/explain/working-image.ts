import type { Raster } from '@fewfold/datasets';
import { cut, type PixelPlan, resize } from '@fewfold/vision';

/** The least short side that a photo is shrunk to, so that its panel stays sharp. */
const SHORT_SIDE = 256;

/**
 * The image that is occluded hundreds of times: as small as it can be while the scorer's encoders see the same
 * in it. `plans` are theirs.
 */
export function workingImage(image: Raster, plans: readonly PixelPlan[]): Raster {
  // A crop before any resizing counts in the file's own pixels, so that image can be cut but not shrunk.
  const windows = plans.flatMap(({ preCrop, resize, crop }) => {
    const window = preCrop ?? (resize === null ? crop : null);
    return window ? [window] : [];
  });
  if (windows.length > 0) {
    const most = (axis: number): number => Math.max(...windows.map((window) => window[axis]));
    return windows.length === plans.length ? centre(image, most(0), most(1)) : image;
  }
  const side = Math.max(SHORT_SIDE, ...plans.flatMap(({ resize }) => resize ?? []));
  const short = Math.min(image.width, image.height);
  if (short <= side) return image;
  // Rounded down, as the model's own resizing is, so that a crop after it falls in the same place.
  const [width, height] = [image.width, image.height].map((length) => Math.floor((length * side) / short));
  return resize(image, width, height, plans[0]?.filter ?? 'bilinear');
}

/** Margins are multiples of two, which leaves the rounding of a later centre crop as it was. */
function centre(image: Raster, leastHeight: number, leastWidth: number): Raster {
  const [top, left] = [image.height - leastHeight, image.width - leastWidth].map(
    (spare) => 2 * Math.floor(Math.max(0, spare) / 4),
  );
  return cut(image, { top, left, height: image.height - 2 * top, width: image.width - 2 * left });
}
