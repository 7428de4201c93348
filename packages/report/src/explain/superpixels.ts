// Felzenszwalb and Huttenlocher (2004). Pixels are joined along ever larger differences of colour, and two
// regions merge while the step between them is no larger than the steps within them, with an allowance that
// shrinks as they grow.
import type { Raster } from '@fewfold/datasets';
import { gridOf, type Regions, regionsBy } from './masking.js';

/** No region is smaller than one of this many equal parts. */
const MOST_SEGMENTS = 150;

/** A drawing is one stroke on one background, which would explain nothing, so its regions are cut by a grid. */
export function superpixels(image: Raster): Regions {
  const area = image.width * image.height;
  const regions = felzenszwalb(image, 50, area / MOST_SEGMENTS);
  const sizes = new Int32Array(regions.count);
  for (const label of regions.labels) sizes[label]++;
  if (Math.max(...sizes) <= area / 2) return regions;
  const tiles = gridOf(image, 4, 4);
  return regionsBy(area, (pixel) => regions.labels[pixel] * tiles.count + tiles.labels[pixel]);
}

/**
 * `scale` is the paper's k, in levels of 255: higher gives larger regions. A region with fewer pixels than `least`
 * joins a neighbour.
 */
export function felzenszwalb(image: Raster, scale: number, least: number): Regions {
  const area = image.width * image.height;
  const parent = Int32Array.from({ length: area }, (_, pixel) => pixel);
  const size = new Int32Array(area).fill(1);
  const inner = new Float64Array(area); // the largest step within each region
  const rootOf = (pixel: number): number => {
    let at = pixel;
    for (; parent[at] !== at; at = parent[at]) parent[at] = parent[parent[at]];
    return at;
  };
  const edges = edgesOf(image).sort((p, q) => p.step - q.step);
  const mergeWhere = (wanted: (a: number, b: number, step: number) => boolean): void => {
    for (const { from, to, step } of edges) {
      const [a, b] = [rootOf(from), rootOf(to)];
      if (a === b || !wanted(a, b, step)) continue;
      parent[b] = a;
      size[a] += size[b];
      inner[a] = step;
    }
  };
  mergeWhere((a, b, step) => step <= Math.min(inner[a] + scale / size[a], inner[b] + scale / size[b]));
  mergeWhere((a, b) => Math.min(size[a], size[b]) < least);

  return regionsBy(area, rootOf);
}

/** Each pixel with its eight neighbours, each pair once. */
function edgesOf({ width, height, channels, data }: Raster): { from: number; to: number; step: number }[] {
  const edges = [];
  for (let from = 0; from < width * height; from++) {
    const x = from % width;
    const below = from + width;
    const neighbours = [below];
    if (x > 0) neighbours.push(below - 1);
    if (x < width - 1) neighbours.push(from + 1, below + 1);
    for (const to of neighbours) {
      if (to >= width * height) continue;
      let squares = 0;
      for (let c = 0; c < channels; c++)
        squares += (data[from * channels + c] - data[to * channels + c]) ** 2;
      edges.push({ from, to, step: Math.sqrt(squares) });
    }
  }
  return edges;
}
