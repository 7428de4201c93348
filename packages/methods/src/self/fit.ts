import {
  type BinaryLearner,
  type EncoderChanges,
  type ImageRef,
  type Layer,
  type LayerReading,
  type Matrix,
  type ScorerContext,
  UnsupportedTaskError,
  type Vector,
  type View,
} from '@fewfold/core/toolkit';
import { MOST_WHITENED, type Part } from './candidates.js';
import { centred, type LearnerTrial, pairFeatures, tryLearner, weightedSum } from './combine.js';
import { type Branch, describe, ingredientsOf, pruned } from './ingredients.js';
import { chooseRefinement, kernelOf, type Refinement } from './refine.js';
import { tryParts } from './try-parts.js';
import { indexed, ValEpisodes } from './val-episodes.js';
import { chooseViews } from './views.js';

export const USES = ['views', 'layers', 'whitening', 'profiles'] as const;

export interface SelfOptions {
  readonly encoder: string;
  readonly use: readonly (typeof USES)[number][];
  readonly combine?: string;
  readonly transductive?: boolean;
}

/** All that is learnt. Bundles hold it as it is, so a change of its meaning needs a new version of the format. */
export interface SelfState {
  readonly changes: EncoderChanges & { readonly views: readonly View[] };
  readonly tree: readonly Branch[];
  /** One for each ingredient, and its share of their joint effect. */
  readonly weights: readonly number[];
  readonly shares: readonly number[];
  readonly hadTrain: boolean;
  /** What takes the place of the weighted sum, if anything. */
  readonly learner?: { readonly name: string; readonly bytes: Uint8Array; readonly scale: number };
  readonly refinement?: Refinement;
}

const FINEST_GRID = 4;
const [MOST_TRAIN_CLASSES, MOST_TRAIN_IMAGES] = [256, 4096];
/** An ingredient with a smaller share is not worth computing. */
const LEAST_SHARE = 0.01;
/** A learner must lower the loss by this share of it to replace the sum. */
const LEAST_IMPROVEMENT = 0.005;

export async function fitSelf(
  options: SelfOptions,
  learners: Readonly<Record<string, BinaryLearner>>,
  context: ScorerContext,
): Promise<SelfState> {
  const uses = new Set(options.use);
  const encoder = await context.encoder(options.encoder);
  if (encoder.batchStatistics) {
    throw new UnsupportedTaskError(
      `encoder "${encoder.name}" uses batch statistics, so an image has no features of its own to work from.`,
    );
  }
  const episodes = await context.validation();
  if (!episodes) {
    throw new UnsupportedTaskError(
      'it makes every choice on validation classes, and the data has no "val" split with two classes of enough images.',
    );
  }
  const { images: valImages, episodes: valEpisodes } = indexed(episodes);
  const val = new ValEpisodes(valEpisodes);

  const pool = encoder.shape.length >= 3 ? 'mean' : undefined;
  const output = await context.encoder(options.encoder, { pool });
  const readings = ((uses.has('layers') && (await output.layers?.())) || []).flatMap(readingsOf);
  const layers = readings.map(({ name, pool }) => ({ name, pool }));
  const parts: Part[] = [{ source: 'the output', start: 0, end: output.width }];
  for (const { source, width } of readings) {
    const start = parts[parts.length - 1].end;
    parts.push({ source, start, end: start + width });
  }
  const embed = async (changes: EncoderChanges, images: readonly ImageRef[]): Promise<Vector[]> =>
    (await context.encoder(options.encoder, changes)).borrow(images);
  const outputsOf = (views: readonly View[]) => embed({ pool, views }, valImages);
  // An encoder that cannot show its layers holds stored features, and has no pixels to take views of.
  const views = uses.has('views') && output.layers ? await chooseViews(val, outputsOf) : (['plain'] as const);
  const changes = { pool, layers, views } as const;

  const classes = await trainSample(context);
  const [valEmbeddings, trainEmbeddings] = [
    await embed(changes, valImages),
    await embed(changes, classes.flat()),
  ];
  const train = classes.map(({ length }) => trainEmbeddings.splice(0, length));
  const evidence = {
    train,
    val,
    valEmbeddings,
    whitening: uses.has('whitening'),
    profiles: uses.has('profiles'),
  };
  const outcomes = await tryParts(parts, evidence, context);
  const tree = outcomes.map(({ branch }) => branch);
  const scores = outcomes.flatMap((outcome) => outcome.scores);

  const isKept = sharesOf(scores, val.weigh(scores).weights).map((share) => share >= LEAST_SHARE);
  const kept = scores.filter((_, k) => isKept[k]);
  const { weights, loss } = val.weigh(kept);
  const features = val.episodes.map((_, e) =>
    pairFeatures(
      kept.map((each) => each[e]),
      weights,
    ),
  );
  let best: (LearnerTrial & { name: string }) | undefined;
  for (const [name, learner] of Object.entries(learners)) {
    if (options.combine !== undefined && options.combine !== name) continue;
    const trial = await tryLearner(learner, features, val, context);
    if (options.combine || trial.loss < (best?.loss ?? loss * (1 - LEAST_IMPROVEMENT)))
      best = { ...trial, name };
  }
  const chosen = pruned(
    tree,
    ingredientsOf(tree).filter((_, k) => isKept[k]),
  );
  const refinementOf = (): Refinement | undefined => {
    const [ingredients, vectors] = [ingredientsOf(chosen), describe(chosen, valEmbeddings)];
    const inductive = val.episodes.map((_, e) =>
      weightedSum(
        kept.map((each) => each[e]),
        weights,
      ),
    );
    return chooseRefinement(val, inductive, (places) =>
      kernelOf(
        ingredients,
        weights,
        vectors.map((all) => places.map((place) => all[place])),
      ),
    );
  };
  return {
    changes,
    tree: chosen,
    refinement: options.transductive ? refinementOf() : undefined,
    weights,
    shares: sharesOf(kept, weights),
    hadTrain: train.length > 1,
    learner: best && { name: best.name, bytes: await best.fit(), scale: best.scale },
  };
}

/** A map is read on the finest grid that leaves it narrow enough to whiten. */
function readingsOf({
  name,
  kind,
  shape,
  channels,
}: Layer): (LayerReading & { source: string; width: number })[] {
  const cells =
    Math.min(
      shape.reduce((a, b) => a * b),
      MOST_WHITENED,
    ) / channels;
  const side = Math.min(FINEST_GRID, Math.floor(Math.sqrt(cells)));
  if (kind === 'map' && side > 1) {
    return [
      { name, pool: side, source: `"${name}" on a ${side}x${side} grid`, width: side * side * channels },
    ];
  }
  const mean = {
    name,
    pool: 'mean',
    source: `${kind === 'vector' ? '' : 'the mean of '}"${name}"`,
    width: channels,
  } as const;
  return kind === 'tokens'
    ? [{ ...mean, pool: 'cls', source: `the first token of "${name}"` }, mean]
    : [mean];
}

/** A sample of the train classes, so that the cost does not grow with the dataset. */
async function trainSample(context: ScorerContext): Promise<ImageRef[][]> {
  const random = context.random('train sample');
  const some = <T>(items: readonly T[], most: number) =>
    random.sample(items.length, Math.min(items.length, most)).map((i) => items[i]);
  const classes = some((await context.split('train')) ?? [], MOST_TRAIN_CLASSES);
  return classes.map(({ images }) => some(images, Math.floor(MOST_TRAIN_IMAGES / classes.length)));
}

/** How much each ingredient moves the sum. Where none does, the first stands for all. */
function sharesOf(scores: readonly (readonly Matrix[])[], weights: readonly number[]): number[] {
  const effects = scores.map((episodes, k) => {
    let squares = 0;
    for (const episode of episodes) for (const score of centred(episode).data) squares += score * score;
    return weights[k] * Math.sqrt(squares);
  });
  const total = effects.reduce((sum, effect) => sum + effect);
  return effects.map((effect, k) => (total > 0 ? effect / total : Number(k === 0)));
}
