// The ingredients that are learnt from a dataset, with their scores on its validation episodes.
import type {
  ImageRef,
  Layer,
  LayerReading,
  Matrix,
  ScorerContext,
  Vector,
  View,
} from '@fewfold/core/toolkit';
import { MOST_WHITENED, type Part } from './candidates.js';
import type { HeldOut } from './held-out.js';
import { layerInWords, type OpenReadouts } from './readouts.js';
import { scoreParts } from './score-parts.js';
import type { Reading, SelfOptions } from './state.js';
import { chooseViews } from './views.js';

const FINEST_GRID = 4;
const [MOST_TRAIN_CLASSES, MOST_TRAIN_IMAGES] = [256, 4096];

export interface Learnt extends Reading {
  readonly hadTrain: boolean;
  /** [ingredient][episode] */
  readonly scores: readonly Matrix[][];
  readonly valEmbeddings: readonly Vector[];
}

export async function learnFromDataset(
  { output, layers: offered, readouts, encoder: alongside }: OpenReadouts,
  options: SelfOptions,
  val: HeldOut,
  valImages: readonly ImageRef[],
  context: ScorerContext,
): Promise<Learnt> {
  const { pool } = readouts.changes;
  const uses = new Set(options.use);
  const readings = offered.flatMap(readingsOf);
  const parts: Part[] = [{ source: "the encoder's output", start: 0, end: output.width }];
  for (const { source, width } of readings) {
    const start = parts[parts.length - 1].end;
    parts.push({ source, start, end: start + width });
  }
  const outputsOf = async (views: View[]) =>
    (await context.encoder(options.encoder, { pool, views })).borrow(valImages);
  // An encoder that cannot show its layers holds stored features, and has no pixels to take views of.
  const views = uses.has('views') && output.layers ? await chooseViews(val, outputsOf) : (['plain'] as const);
  const changes = { pool, layers: readings.map(({ name, pool }) => ({ name, pool })), views };

  const encoder = await context.encoder(options.encoder, changes);
  // Asked for together, the two share the pass over the plain view.
  const [valEmbeddings] = await Promise.all([encoder, alongside].map((each) => each.borrow(valImages)));
  const classes = await trainSample(context);
  const trainEmbeddings = await encoder.borrow(classes.flat());
  const train = classes.map(({ length }) => trainEmbeddings.splice(0, length));
  const allowed = { whitening: uses.has('whitening'), profiles: uses.has('profiles') };
  const scored = await scoreParts(parts, { train, val, valEmbeddings, ...allowed }, context);
  return {
    changes,
    tree: scored.map(({ branch }) => branch),
    scores: scored.flatMap(({ scores }) => scores),
    valEmbeddings,
    hadTrain: train.length > 1,
  };
}

/** A map is read on the finest grid that leaves it narrow enough to whiten. */
function readingsOf(layer: Layer): (LayerReading & { source: string; width: number })[] {
  const { name, kind, shape, channels } = layer;
  const where = layerInWords(layer);
  const size = shape.reduce((a, b) => a * b);
  const cells = Math.min(size, MOST_WHITENED) / channels;
  const side = Math.min(FINEST_GRID, Math.floor(Math.sqrt(cells)));
  if (kind === 'map' && side > 1) {
    return [{ name, pool: side, source: `the layout of ${where}`, width: side * side * channels }];
  }
  const source = kind === 'vector' ? where : `the whole picture at ${where}`;
  const mean = { name, pool: 'mean', source, width: channels } as const;
  return kind === 'tokens' ? [{ ...mean, pool: 'cls', source: `the class token at ${where}` }, mean] : [mean];
}

/** A sample of the train classes, so that the cost does not grow with the dataset. */
async function trainSample(context: ScorerContext): Promise<ImageRef[][]> {
  const random = context.random('train sample');
  const some = <T>(items: readonly T[], most: number) =>
    random.sample(items.length, Math.min(items.length, most)).map((i) => items[i]);
  const classes = some((await context.split('train')) ?? [], MOST_TRAIN_CLASSES);
  return classes.map(({ images }) => some(images, Math.floor(MOST_TRAIN_IMAGES / classes.length)));
}
