// A box is a part of an image that stands as an example of its own.
import type { Box, ImageSource } from './image-source.js';

const SUFFIX = /#(-?\d+),(-?\d+),(-?\d+),(-?\d+)$/;

/** The box is called `FILE#xmin,ymin,xmax,ymax`. Unless it has a wider group, its group is its image. */
export function boxIn(whole: ImageSource, box: Box): ImageSource {
  return { ...whole, name: `${whole.name}#${box}`, group: whole.group ?? locationOf(whole), box, whole };
}

/** Takes a name apart. An image that is no box keeps its whole name as `file`. */
export function fileAndBox(name: string): { file: string; box?: Box } {
  const match = SUFFIX.exec(name);
  if (!match) return { file: name };
  const [xmin, ymin, xmax, ymax] = match.slice(1).map(Number);
  return { file: name.slice(0, match.index), box: [xmin, ymin, xmax, ymax] };
}

/** Two datasets may each have an `img1.jpg`, so the name alone would not do. */
function locationOf(source: ImageSource): string {
  if (source.kind === 'file') return source.path;
  return 'offset' in source ? `${source.path}/${source.name}@${source.offset}` : source.name;
}

/** Python's `round`, which Pillow applies to a box and torchvision to a crop's offset. */
export function roundToEven(value: number): number {
  return Math.abs(value % 1) === 0.5 ? 2 * Math.round(value / 2) : Math.round(value);
}
