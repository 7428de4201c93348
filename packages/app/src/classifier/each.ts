// Answers for a list in which some images may be bad: each gets its own answer, or its own error.
import { type ImageRef, InputError } from '@fewfold/core';
import { findDamaged } from '@fewfold/vision';
import pLimit from 'p-limit';
import type { Classification, Rejection, SupportClassifier } from './support-classifier.js';

export type Answer = Classification | { readonly error: Error };

/** An image cannot be decoded, whatever the model. */
export class DamagedImageError extends InputError {}

/** A worker that dies takes others' images with it. They are tried again one at a time, so that only its cause fails. */
const retryInTurn = pLimit(1);

export async function classifyEach(
  classifier: SupportClassifier,
  images: readonly ImageRef[],
  rejection: Rejection,
): Promise<Answer[]> {
  const { scorer, scorers } = classifier.parts;
  const attempt = (some: readonly ImageRef[]): Promise<Answer[]> =>
    classifier.classify(some, rejection).catch((error) => some.map(() => ({ error })));
  const alone = async (image: ImageRef): Promise<Answer> => (await attempt([image]))[0];

  const first = await attempt(images);
  if (!first.some((answer) => 'error' in answer)) return first;
  const { transductive, totalQueries } = scorer.model.traits ?? {};
  const together = transductive || totalQueries;
  // An image that has killed one worker is not given to another beside other callers' images.
  const mayLook = together || !isAccident(first[0]);
  const damaged = mayLook ? await findDamaged(images, scorers.host.threads) : new Map<ImageRef, string>();
  const sound = images.filter((image) => !damaged.has(image));
  const answers = damaged.size > 0 ? await attempt(sound) : first;
  return Promise.all(
    images.map(async (image) => {
      if (damaged.has(image)) return { error: new DamagedImageError(damaged.get(image)) };
      const joint = answers.shift() as Answer;
      if (together || !('error' in joint)) return joint;
      const answer = sound.length > 1 && !isAccident(joint) ? await alone(image) : joint;
      return isAccident(answer) ? retryInTurn(alone, image) : answer;
    }),
  );
}

function isAccident(answer: Answer): boolean {
  return 'error' in answer && !(answer.error instanceof InputError);
}
