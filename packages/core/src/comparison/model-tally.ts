import type { ScoredEpisode } from '../episodes/score-episodes.js';
import { argmax, type Matrix } from '../numeric/matrix.js';
import { Moments } from '../numeric/statistics.js';
import type { Accuracy } from './comparison.js';
import { MacroF1 } from './macro-f1.js';

/** How well one scorer or ensemble does, episode by episode. */
export class ModelTally {
  readonly #accuracy = new Moments();
  readonly #f1 = new MacroF1();

  /** Marks each query with 1 where it is answered rightly. */
  add({ episode, labels }: ScoredEpisode, scores: Matrix): Uint8Array {
    const right = new Uint8Array(labels.length);
    const chosen = new Array<number>(labels.length);
    let count = 0;
    for (let row = 0; row < labels.length; row++) {
      chosen[row] = argmax(scores, row);
      right[row] = Number(chosen[row] === labels[row]);
      count += right[row];
    }
    this.#accuracy.add(count / labels.length);
    this.#f1.add(episode.classes, labels, chosen);
    return right;
  }

  get result(): Accuracy {
    return { accuracy: this.#accuracy.mean, ci95: this.#accuracy.ci95, macroF1: this.#f1.value };
  }
}
