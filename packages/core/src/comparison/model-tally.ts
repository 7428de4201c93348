import type { ScoredEpisode } from '../episodes/score-episodes.js';
import { argmax, type Matrix } from '../numeric/matrix.js';
import { Moments } from '../numeric/statistics.js';
import { memo } from '../system/memo.js';
import type { Accuracy } from './comparison.js';

/** How well one scorer or ensemble does, episode by episode. */
export class ModelTally {
  readonly accuracies = new Moments();
  /** A class is mentioned by each of its queries, and by each answer that names it. */
  readonly classes = new Map<string, { hits: number; mentions: number }>();
  /** Marks each query of the latest episode with 1 where it was answered rightly. */
  right = new Uint8Array(0);

  add({ episode, labels }: ScoredEpisode, scores: Matrix): void {
    const counts = episode.classes.map((name) => memo(this.classes, name, () => ({ hits: 0, mentions: 0 })));
    this.right = new Uint8Array(labels.length);
    let hits = 0;
    for (let row = 0; row < labels.length; row++) {
      const answer = argmax(scores, row);
      const hit = Number(answer === labels[row]);
      this.right[row] = hit;
      hits += hit;
      counts[answer].hits += hit;
      counts[answer].mentions++;
      counts[labels[row]].mentions++;
    }
    this.accuracies.add(hits / labels.length);
  }

  /** Macro-F1 is as scikit-learn's `f1_score` gives it on the class names: a class with no mention is left out. */
  get result(): Accuracy {
    const mentioned = [...this.classes.values()].filter(({ mentions }) => mentions > 0);
    const sumOfF1 = mentioned.reduce((sum, { hits, mentions }) => sum + (2 * hits) / mentions, 0);
    const { mean: accuracy, ci95 } = this.accuracies;
    return { accuracy, ci95, macroF1: sumOfF1 / mentioned.length };
  }
}
