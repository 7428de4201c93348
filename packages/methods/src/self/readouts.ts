// A read-out is one layer with one way of pooling it. An encoder's output was trained for someone else's classes, and
// what tells the user's apart is often elsewhere in the same pass: in an earlier layer, or in the middle of the picture.
import {
  type Encoder,
  type EncoderChanges,
  type Layer,
  type LayerReading,
  meanOf,
  UnsupportedTaskError,
  unit,
  type Vector,
} from '@fewfold/core/toolkit';
import { dot, meanDirection, minus } from '../products.js';
import type { Branch, Ingredient } from './ingredients.js';
import type { Reading } from './state.js';

/** A mean of 1 − cosine between photos, below which the encoder's output hardly tells them apart. */
const BUNCHED = 0.1;
/** The prior weight of the encoder's own output, and of each pooling at the last three layers that have a grid. */
const OUTPUT_PRIOR = 4;
const PRIORS = {
  cls: [0, 0, 0],
  mean: [0, 0, 0],
  spread: [0.25, 0.25, 0.25],
  middle: [1, 2, 2],
  layout: [1, 1, 0],
};
type Pool = keyof typeof PRIORS;

const WORDS: Record<Pool, string> = {
  cls: 'the class token',
  mean: 'the whole picture',
  spread: 'the texture',
  middle: 'the middle of the picture',
  layout: 'the layout of the middle',
};

/** The middle is not trusted at all below the first coherence, and fully above the second. */
const [SCATTERED, COHERENT] = [0.38, 0.52];

export function layerInWords({ name, depth }: Layer): string {
  return depth ? `layer ${depth[0]} of ${depth[1]}` : `"${name}"`;
}

export interface OpenReadouts {
  /** The encoder's own output, averaged if it is a map, and the layers that may be read. */
  readonly output: Encoder;
  readonly layers: readonly Layer[];
  readonly readouts: Reading;
  /** It gives all the read-outs, end to end. */
  readonly encoder: Encoder;
}

export type Open = (changes?: EncoderChanges) => Promise<Encoder>;

export async function openReadouts(open: Open, withLayers = true): Promise<OpenReadouts> {
  const { name, shape, batchStatistics } = await open();
  if (batchStatistics) {
    throw new UnsupportedTaskError(
      `encoder "${name}" uses batch statistics, so an image has no features of its own to work from.`,
    );
  }
  const pool = shape.length >= 3 ? 'mean' : undefined;
  const output = await open({ pool });
  const layers = (withLayers && (await output.layers?.())) || [];
  const { tree, ...readings } = readoutsOf(output, layers);
  const changes = { pool, ...readings } as const;
  return { output, layers, readouts: { changes, tree }, encoder: await open(changes) };
}

/** What to ask of the encoder, and where each read-out then lies in its embedding. */
function readoutsOf(output: Encoder, layers: readonly Layer[]): { layers: LayerReading[]; tree: Branch[] } {
  let end = 0;
  const branch = (width: number, ingredient: Omit<Ingredient, 'kind'>): Branch => {
    end += width;
    return {
      step: { op: 'slice', start: end - width, end },
      ingredient: { ...ingredient, kind: 'read-out' },
    };
  };
  const tree = [branch(output.width, { source: "the encoder's output", prior: OUTPUT_PRIOR })];
  const readings: LayerReading[] = [];
  const last = layers.filter(({ grid }) => grid).slice(-3);
  for (const layer of layers) {
    const { name, kind, shape, channels, grid } = layer;
    const hasClassToken = kind === 'tokens' && !(grid && grid[0] * grid[1] === shape[0]);
    const pools: Pool[] = last.includes(layer) ? ['mean', 'spread', 'middle', 'layout'] : ['mean'];
    for (const pool of hasClassToken ? ['cls' as const, ...pools] : pools) {
      const source = kind === 'vector' ? layerInWords(layer) : `${WORDS[pool]} at ${layerInWords(layer)}`;
      const prior = last.includes(layer) ? PRIORS[pool].at(last.indexOf(layer) - last.length) : 0;
      readings.push({ name, pool });
      tree.push(branch(pool === 'layout' ? 4 * channels : channels, { source, pool, prior }));
    }
  }
  return { layers: readings, tree };
}

/** The read-outs' weights before any label is seen. `vectors` are [read-out][support image]. */
export function priorOf(readouts: readonly Ingredient[], vectors: readonly (readonly Vector[])[]): number[] {
  const trust = trustInMiddle(readouts, vectors);
  return readouts.map(({ pool, prior = 0 }) =>
    pool === 'middle' || pool === 'layout' ? trust * prior : prior,
  );
}

/**
 * The prior, for a classifier that no fold will correct. An output that sets the photos far apart was probably trained
 * for their kind, and inner layers can then do harm, so it counts up to three times as much.
 */
export function cautious([ofOutput, ...rest]: readonly number[], outputs: readonly Vector[]): number[] {
  const mean = meanDirection(outputs);
  const meanDistance = ((1 - dot(mean, mean)) * outputs.length) / Math.max(1, outputs.length - 1);
  return [ofOutput * Math.min(3, Math.max(1, meanDistance / BUNCHED)), ...rest];
}

/**
 * From 0 to 1. Where a subject fills the middle, the four quarters of the middle change together from one image to
 * the next. Where subjects lie here and there, they do not, and the middle tells more of place than of class.
 */
export function trustInMiddle(
  readouts: readonly Ingredient[],
  vectors: readonly (readonly Vector[])[],
): number {
  const coherences = readouts.flatMap(({ pool }, k) => (pool === 'layout' ? coherenceOf(vectors[k]) : []));
  if (coherences.length === 0) return 1;
  const mean = coherences.reduce((sum, each) => sum + each) / coherences.length;
  return Math.min(1, Math.max(0, (mean - SCATTERED) / (COHERENT - SCATTERED)));
}

/** The share of the variance between images that all four quarters have in common. Unrelated quarters have 1/4. */
function coherenceOf(layouts: readonly Vector[]): number {
  const units = layouts.map((each) => unit(each));
  const [centre, width] = [meanOf(units), units[0].length / 4];
  let [common, total] = [0, 1e-12];
  for (const offset of units.map((each) => minus(each, centre))) {
    const middle = meanOf(
      [0, 1, 2, 3].map((quarter) => offset.subarray(quarter * width, (quarter + 1) * width)),
    );
    common += 4 * dot(middle, middle);
    total += dot(offset, offset);
  }
  return common / total;
}
