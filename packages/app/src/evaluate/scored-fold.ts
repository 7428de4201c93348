import {
  argmax,
  chunks,
  type Episode,
  embedAhead,
  flatten,
  type ImageRef,
  labelsOf,
  type Random,
  type Scorer,
  supportSet,
} from '@fewfold/core';

/** A scorer, as it was chosen and fitted from one support set and nothing else. */
export interface Fit {
  readonly name: string;
  scorerFor(support: Episode['support']): Promise<Scorer>;
  /** What its thresholds come from. */
  knownScores?(): Promise<ArrayLike<number>>;
}

export interface Answer {
  readonly image: ImageRef;
  /** -1 for a stranger. */
  readonly label: number;
  readonly answer: number;
  /** That of the class that was answered. */
  readonly score: number;
  /** How far its own class is behind that. */
  readonly margin: number;
}

/** One fold, or the held-out images, answered by one scorer. */
export interface ScoredFold {
  readonly episode: Episode;
  readonly fit: Fit;
  readonly scorer: Scorer;
  readonly answers: readonly Answer[];
  readonly strangers: readonly Answer[];
}

const CHUNK = 1024;

export async function scoreFold(
  fit: Fit,
  episode: Episode,
  strangers: readonly ImageRef[],
  random: Random,
): Promise<ScoredFold> {
  const scorer = await fit.scorerFor(episode.support);
  const queries = flatten(episode.queries);
  await embedAhead([scorer], flatten([...episode.support, queries, strangers]));
  const classifier = await scorer.model.adapt(supportSet(episode.support));
  const { transductive, totalQueries } = scorer.model.traits ?? {};
  const ask = async (images: readonly ImageRef[], labels: readonly number[]): Promise<Answer[]> => {
    const answers = new Array<Answer>(images.length);
    // Shuffled, so that a query's position says nothing of its class.
    const order = random.shuffle([...images.keys()]);
    for (const batch of chunks(order, transductive || totalQueries ? order.length || 1 : CHUNK)) {
      const scores = await classifier.score(batch.map((i) => images[i]));
      for (const [row, i] of batch.entries()) {
        const [label, answer] = [labels[i] ?? -1, argmax(scores, row)];
        const [score, own] = [answer, label < 0 ? answer : label].map(
          (col) => scores.data[row * scores.cols + col],
        );
        answers[i] = { image: images[i], label, answer, score, margin: score - own };
      }
    }
    return answers;
  };
  const answers = await ask(queries, labelsOf(episode.queries));
  return { episode, fit, scorer, answers, strangers: await ask(strangers, []) };
}

export function isRight({ label, answer }: Answer): boolean {
  return label === answer;
}
