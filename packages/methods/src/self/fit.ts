// Fits `self` on whatever there is: validation classes, or else one support set, or else nothing.
import {
  type BinaryLearner,
  type EncoderChanges,
  type Episode,
  type ImageRef,
  type Matrix,
  type ScorerContext,
  UnsupportedTaskError,
} from '@fewfold/core/toolkit';
import { at, indexed } from '../indexed.js';
import { centred, combine, fitStacker, weightedSum } from './combine.js';
import { domainOf } from './domain.js';
import { learnFromDataset } from './from-dataset.js';
import { byEpisode, HeldOut } from './held-out.js';
import { describe, ingredientsOf, pruned } from './ingredients.js';
import { cautious, type OpenReadouts, openReadouts, priorOf, trustInMiddle } from './readouts.js';
import { chooseRefinement, kernelOf } from './refine.js';
import type { SelfOptions, SelfState } from './state.js';
import { scoreFolds, weighOnFolds } from './support-weights.js';

/** An ingredient with a smaller share is not worth computing. */
const LEAST_SHARE = 0.01;
/** Enough images for a few dozen weights. It bounds the passes that a large `val` would cost for each view. */
const MOST_IN_VAL = 6000;
/** Of a support set's images, in each of its folds. */
const MOST_IN_FOLD = 400;

interface Setting extends OpenReadouts {
  readonly options: SelfOptions;
  readonly learner?: BinaryLearner;
  readonly context: ScorerContext;
}

export async function fitSelf(
  options: SelfOptions,
  learners: Readonly<Record<string, BinaryLearner>>,
  context: ScorerContext,
): Promise<SelfState> {
  const open = (changes?: EncoderChanges) => context.encoder(options.encoder, changes);
  const opened = await openReadouts(open, options.use.includes('layers'));
  const learner = options.combine === undefined ? undefined : learners[options.combine];
  const setting: Setting = { ...opened, options, learner, context };

  const episodes = await context.validation();
  if (episodes) return onValidation(setting, episodes);
  const state = await onSupport(setting);
  if (learner && !state.learner) {
    throw new UnsupportedTaskError(
      `${options.combine} learns to combine the scores on a "val" split, or on a support set of two images a class or more.`,
    );
  }
  return state;
}

async function onSupport({ options, readouts, encoder, learner, context }: Setting): Promise<SelfState> {
  const ingredients = ingredientsOf(readouts.tree);
  const bare = { changes: {}, tree: [], readouts, hadTrain: false };
  const support = await context.support?.();
  if (!support) {
    const weights = ingredients.map(({ prior = 0 }) => prior);
    return { ...bare, weights, shares: normalised(weights), adaptive: { sharpness: 1 } };
  }
  const images = support.images.flat();
  const embeddings = new Map((await encoder.borrow(images)).map((each, i) => [images[i], each]));
  const vectorsOf = (some: readonly ImageRef[]) =>
    describe(
      readouts.tree,
      some.flatMap((image) => embeddings.get(image) ?? []),
    );
  const { folds, scores } = scoreFolds(ingredients, support.folds, vectorsOf, MOST_IN_FOLD);
  const [all, hadFolds] = [vectorsOf(images), folds.episodes.length > 0];
  const prior = priorOf(ingredients, all);
  // A score is then a mean of cosines, so a threshold that is fitted on a part of the support set holds for all of it.
  const fitted = normalised(hadFolds ? weighOnFolds(folds, scores, prior) : cautious(prior, all[0]));
  const shares = hadFolds ? sharesOf(scores, fitted) : fitted;
  const isKept = shares.map((share) => share >= LEAST_SHARE);
  const kept = <T>(items: readonly T[]) => items.filter((_, k) => isKept[k]);
  const weights = kept(fitted);
  const bytes =
    learner && hadFolds && (await fitStacker(learner, byEpisode(kept(scores)), weights, folds, context));
  return {
    ...bare,
    readouts: { ...readouts, tree: kept(readouts.tree) },
    weights,
    shares: kept(shares),
    support: { hadFolds, trustInMiddle: trustInMiddle(ingredients, all) },
    ...(bytes && { learner: { name: options.combine as string, bytes, scale: 1 } }),
  };
}

async function onValidation(setting: Setting, all: readonly Episode[]): Promise<SelfState> {
  const { options, readouts, encoder, learner, context } = setting;
  const { images, episodes } = indexed(all, MOST_IN_VAL);
  const val = new HeldOut(episodes);
  const {
    scores: learnt,
    valEmbeddings,
    ...own
  } = await learnFromDataset(setting, options, val, images, context);
  const offered = options.use.includes('whitening') ? readouts.tree : [];
  const vectors = describe(offered, await encoder.borrow(images));
  const read = ingredientsOf(offered).map((each, k) => val.scoresBy(each, vectors[k]));

  const candidates = [...learnt, ...read];
  const isKept = sharesOf(candidates, val.weigh(candidates).weights).map((share) => share >= LEAST_SHARE);
  const scores = candidates.filter((_, k) => isKept[k]);
  const { weights } = val.weigh(scores);
  const shares = sharesOf(scores, weights);
  const tree = pruned(
    own.tree,
    ingredientsOf(own.tree).filter((_, k) => isKept[k]),
  );
  if (!learner && !options.transductive && offered.length > 0) {
    // Every read-out stays, for a support set of another kind.
    const withZeros = (values: number[]) =>
      isKept.flatMap((kept, k) => (kept ? (values.shift() as number) : k < learnt.length ? [] : 0));
    const prior = priorOf(ingredientsOf(offered), vectors);
    const [sharpness] = val.weigh([byEpisode(read).map((each) => weightedSum(each, prior))]).weights;
    const adaptive = { sharpness: sharpness || 1, domain: domainOf(val, vectors) };
    return { ...own, tree, readouts, weights: withZeros(weights), shares: withZeros(shares), adaptive };
  }

  const used = offered.filter((_, k) => isKept[learnt.length + k]);
  const byVal = byEpisode(scores);
  const bytes = learner && (await fitStacker(learner, byVal, weights, val, context));
  const state = {
    ...own,
    tree,
    readouts: { ...readouts, tree: used },
    weights,
    shares,
    learner: bytes && { name: options.combine as string, bytes, scale: 1 },
  };
  if (!options.transductive || tree.length === 0) return state;

  const stacker = bytes && { classifier: await learner.load(bytes, context.threads), scale: 1 };
  const described = describe(tree, valEmbeddings);
  const vectorsAt = (places: readonly number[]) => described.map((each) => at(each, places));
  const refinement = await chooseRefinement(
    val,
    (e) => combine(byVal[e], weights, stacker),
    (places) => kernelOf(ingredientsOf(tree), weights, vectorsAt(places)),
  );
  return { ...state, refinement };
}

/** How much each ingredient moves the sum. */
function sharesOf(scores: readonly (readonly Matrix[])[], weights: readonly number[]): number[] {
  return normalised(
    scores.map((episodes, k) => {
      let squares = 0;
      for (const episode of episodes) for (const score of centred(episode).data) squares += score * score;
      return weights[k] * Math.sqrt(squares);
    }),
  );
}

/** Where all are zero, the first stands for all. */
function normalised(values: readonly number[]): number[] {
  const total = values.reduce((sum, value) => sum + value);
  return values.map((value, k) => (total > 0 ? value / total : Number(k === 0)));
}
