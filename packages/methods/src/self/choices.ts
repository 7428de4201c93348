import type { View } from '@fewfold/core/toolkit';
import type { SelfOptions, SelfState } from './fit.js';
import { type Ingredient, ingredientsOf } from './ingredients.js';

const KINDS: Record<Ingredient['kind'], string> = {
  distance: 'distance',
  cosine: 'centred cosine',
  whitened: 'whitened cosine',
  'whitened roots': 'whitened cosine of square roots',
  profile: 'likeness to the train classes',
  hubness: 'a discount for hubs',
};

const listOf = (items: Iterable<string>): string => new Intl.ListFormat('en-GB').format(new Set(items));

/** What was chosen on val, in plain words. */
export function choicesOf(
  { changes, tree, shares, hadTrain, learner, refinement }: SelfState,
  options: SelfOptions,
  hasPixels: boolean,
): string[] {
  const ingredients = ingredientsOf(tree).map((ingredient, k) => ({ ...ingredient, share: shares[k] }));
  const layers = [...new Set(ingredients.map(({ source }) => source))].flatMap((source) => {
    const own = ingredients.filter((each) => each.source === source && each.share > 0);
    const percent = Math.round(100 * own.reduce((sum, { share }) => sum + share, 0));
    return own.length === 0
      ? []
      : `${percent}% of the weight goes to ${source}: ${listOf(own.map(({ kind }) => KINDS[kind]))}.`;
  });
  const combination = learner
    ? `${learner.name} combines those scores${options.combine ? '' : ', and did better than their weighted sum'}.`
    : `Those scores are summed${options.combine ? '' : '; SimForest and GBRFF did no better with them'}.`;
  return [
    ...(options.use.includes('views')
      ? [hasPixels ? viewsInWords(changes.views) : 'Stored features have no other views.']
      : []),
    ...(options.use.includes('layers') && !changes.layers?.length
      ? ['The encoder has no inner layer to offer.']
      : []),
    ...(hadTrain
      ? []
      : ['With no train classes, it centres on val, and neither whitens nor makes profiles.']),
    ...layers,
    combination,
    ...(options.transductive ? [refinementInWords(refinement)] : []),
  ];
}

function refinementInWords(refinement: SelfState['refinement']): string {
  if (!refinement) return 'Refining the scores over the batch did not help, so each query is scored alone.';
  const balance = refinement.isBalanced
    ? 'assumes that every class has as many queries'
    : 'lets the classes differ in size';
  return `It refines the scores over the batch by soft k-means, and ${balance}.`;
}

function viewsInWords(views: readonly View[]): string {
  const [isMirrored, isShifted] = [views.includes('mirror'), views.includes('shift')];
  if (!isMirrored && !isShifted)
    return 'It takes each image as it is; mirror images and shifts did not help.';
  if (isMirrored && isShifted) return 'It averages each image with its mirror image and two shifts.';
  return isMirrored
    ? 'It averages each image with its mirror image; shifts did not help.'
    : 'It averages each image with two shifts; mirror images did not help.';
}
