import type { View } from '@fewfold/core/toolkit';
import type { Ingredient } from './ingredients.js';
import type { SelfOptions, SelfState } from './state.js';

/** A source with less of the weight is not worth a mention. */
const LEAST_SHOWN = 0.05;

/** What was chosen, in plain words. */
export function choicesOf(
  state: SelfState,
  ingredients: readonly Ingredient[],
  options: SelfOptions,
  hasPixels: boolean,
): string[] {
  const { changes, readouts, hadTrain, adaptive, support, learner, refinement } = state;
  const hadVal = changes.views !== undefined;
  const sentences = [
    (!adaptive || hadVal) && sourcesInWords(ingredients, state.shares),
    adaptive && !hadVal && 'There are no val classes, so each support set weighs the read-outs for itself.',
    adaptive && hadVal && 'A support set that is unlike the val classes weighs the read-outs for itself.',
    support &&
      support.trustInMiddle < 0.5 &&
      'The subjects do not seem to fill the middle of the pictures. Cropping to them, or giving boxes, may help.',
    support &&
      !support.hadFolds &&
      'With one photo a class, these weights are a guess. Add a second, and your photos will decide them.',
    changes.views &&
      options.use.includes('views') &&
      (hasPixels ? viewsInWords(changes.views) : 'Stored features have no other views.'),
    options.use.includes('layers') &&
      !(readouts?.changes ?? changes).layers?.length &&
      'The encoder has no inner layer to offer.',
    hadVal && !hadTrain && 'With no train classes, it centres on val and makes no profiles.',
    learner && `${learner.name} combines the scores.`,
    options.transductive &&
      (hadVal ? refinementInWords(refinement) : 'Refining the scores over the batch needs val classes.'),
  ];
  return sentences.filter((sentence) => typeof sentence === 'string');
}

function sourcesInWords(ingredients: readonly Ingredient[], shares: readonly number[]): string {
  const totals = new Map<string, number>();
  for (const [k, { source }] of ingredients.entries())
    totals.set(source, (totals.get(source) ?? 0) + shares[k]);
  const [first, ...rest] = [...totals]
    .sort((a, b) => b[1] - a[1])
    .filter(([, share], i) => i === 0 || (i < 3 && share >= LEAST_SHOWN))
    .map(([source, share], i) => `${source} (${Math.round(100 * share)}%${i === 0 ? ' of the weight' : ''})`);
  return `It relies most on ${first}${rest.length > 0 ? `, and then on ${new Intl.ListFormat('en-GB').format(rest)}` : ''}.`;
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
  if (isMirrored && isShifted) return 'It averages each image with its mirror image and two shifts.';
  if (!isMirrored && !isShifted) return 'More views of each image, mirrored or shifted, did not help.';
  return `It averages each image with ${isMirrored ? 'its mirror image' : 'two shifts'}. Other views did not help.`;
}
