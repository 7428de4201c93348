// Answers for a list in which some images may be bad: each gets its own answer, or its own error.
import { type ImageRef, InputError } from '@fewfold/core';
import { findDamaged } from '@fewfold/vision';
import type { Classification, Rejection, SupportClassifier } from './support-classifier.js';

export type Answer = Classification | { readonly error: Error };

/** A worker that dies takes others' images with it. They are tried again one at a time, so that only its cause fails. */
let retries: Promise<unknown> = Promise.resolve();

export async function classifyEach(
  classifier: SupportClassifier,
  images: readonly ImageRef[],
  rejection: Rejection,
): Promise<Answer[]> {
  const { scorer, scorers } = classifier.parts;
  const attempt = (some: readonly ImageRef[]): Promise<Answer[]> =>
    classifier.classify(some, rejection).catch((error) => some.map(() => ({ error })));
  const alone = async (image: ImageRef): Promise<Answer> => (await attempt([image]))[0];

  const answers = await attempt(images);
  if (!answers.some((answer) => 'error' in answer)) return answers;
  const { transductive, totalQueries } = scorer.model.traits ?? {};
  if (transductive || totalQueries) {
    const damaged = await findDamaged(images, scorers.host.threads);
    const sound = await attempt(images.filter((image) => !damaged.has(image)));
    return images.map((image) =>
      damaged.has(image)
        ? { error: new InputError(damaged.get(image) as string) }
        : (sound.shift() as Answer),
    );
  }
  return Promise.all(
    images.map(async (image, i) => {
      const answer = images.length > 1 && !isAccident(answers[i]) ? await alone(image) : answers[i];
      if (!isAccident(answer)) return answer;
      const retried = retries.then(() => alone(image));
      retries = retried;
      return retried;
    }),
  );
}

function isAccident(answer: Answer): boolean {
  return 'error' in answer && !(answer.error instanceof InputError);
}
