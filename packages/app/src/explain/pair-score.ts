import {
  ENSEMBLE,
  embedAhead,
  type ImageRef,
  refusal,
  type Scorer,
  type Scorers,
  scoreTasks,
  supportSet,
  UnsupportedTaskError,
} from '@fewfold/core';
import { imageFromRaster, type Raster } from '@fewfold/datasets';

/** A pair's score is that of a task with the first image as its whole support, and the second as its query. */
export const PAIR_TASK = { way: 1, shot: 1, query: 1 } as const;

export type Pair<Image = ImageRef> = readonly [Image, Image];

/** The scorer of this name, if nothing that it declares keeps it from scoring a pair. */
export async function pairScorer(scorers: Scorers, name: string): Promise<Scorer> {
  if (scorers.recipe(name).type === ENSEMBLE)
    throw cannotScore(
      name,
      'an ensemble shares its probabilities out among several classes.',
      'Explain its members.',
    );
  const scorer = await scorers.get(name);
  const { scoreKind, traits = {} } = scorer.model;
  const reason =
    refusal(traits, [1], 1) ??
    (scoreKind === 'probabilities' && 'it gives probabilities, and that of a lone class is always 1.');
  if (reason) throw cannotScore(name, reason, await adviceOn(scorer, scorers));
  if (traits.transductive)
    throw cannotScore(name, 'its score depends on the other images of a batch, as with batch statistics.');
  return scorer;
}

/** Some scorers only rank classes against each other, which shows in a score that no image can move. */
export async function requireResponse(scorer: Scorer, images: Pair<Raster>, scorers: Scorers): Promise<void> {
  const negatives = images.map((image) => ({ ...image, data: image.data.map((level) => 255 - level) }));
  const [a, b, notA, notB] = [...images, ...negatives].map((image) => imageFromRaster(image));
  const scores = await scorePairs(scorer, [
    [a, b],
    [a, a],
    [notA, b],
    [a, notB],
  ]);
  if (new Set(scores).size > 1) return;
  const reason = `with one class it answers ${Number(scores[0].toPrecision(3))} whatever the images are.`;
  throw cannotScore(scorer.name, reason, await adviceOn(scorer, scorers));
}

export async function scorePairs(scorer: Scorer, pairs: readonly Pair[]): Promise<number[]> {
  await embedAhead([scorer], [...new Set(pairs.flat())]);
  const tasks = pairs.map(([a, b]) => ({ support: supportSet([[a]]), queries: [b] }));
  return (await scoreTasks(scorer.model, tasks)).map(({ data }) => data[0]);
}

async function adviceOn(scorer: Scorer, { registry }: Scorers): Promise<string | undefined> {
  const encoder = (await scorer.encoders()).find(({ batchStatistics }) => !batchStatistics);
  return encoder && `To explain its encoder, use --scorer ${registry.standInFor(encoder.name)}.`;
}

function cannotScore(name: string, reason: string, advice = 'Name another scorer.'): Error {
  return new UnsupportedTaskError(`scorer "${name}" cannot score a pair: ${reason} ${advice}`);
}
