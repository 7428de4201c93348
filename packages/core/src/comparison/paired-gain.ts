import type { Episode } from '../episodes/episodes.js';
import { halfWidth95, Moments } from '../numeric/statistics.js';
import { memo } from '../system/memo.js';
import type { Breakdown } from './comparison.js';

interface ClassTotals {
  /** The episodes that have this class, and the sum of their gains. */
  episodes: number;
  gain: number;
  /** Its own queries, and how many of them were won less how many were lost. */
  queries: number;
  won: number;
}

/** One classifier's accuracy less another's on the same episodes. Its memory grows with classes, not episodes. */
export class PairedGain {
  readonly #episodes = new Moments();
  readonly #classes = new Map<string, ClassTotals>();
  /** Queries, indexed by 2 × (right before) + (right after). */
  readonly #outcomes = [0, 0, 0, 0];

  /** `before` and `after` mark each query, class by class, with 1 where it was answered rightly. */
  add({ classes, queries }: Episode, before: Uint8Array, after: Uint8Array): void {
    let row = 0;
    const won = queries.map(({ length }) => {
      let net = 0;
      for (const end = row + length; row < end; row++) {
        net += after[row] - before[row];
        this.#outcomes[2 * before[row] + after[row]]++;
      }
      return net;
    });
    const gain = won.reduce((sum, net) => sum + net) / row;
    this.#episodes.add(gain);
    classes.forEach((name, label) => {
      const totals = memo(this.#classes, name, () => ({ episodes: 0, gain: 0, queries: 0, won: 0 }));
      totals.episodes++;
      totals.gain += gain;
      totals.queries += queries[label].length;
      totals.won += won[label];
    });
  }

  get gain(): number {
    return this.#episodes.mean;
  }

  /** Covers the gain on these test classes. More episodes shrink it to nothing. */
  get ci95(): number {
    return this.#episodes.ci95;
  }

  /** Covers the gain on other classes like these. More episodes do not shrink it past what the classes allow. */
  get classCi95(): number {
    const { count, variance } = this.#episodes;
    const classes = [...this.#classes.values()];
    const canLeaveOut = classes.every(({ episodes }) => episodes < count);
    const total = canLeaveOut ? this.#jackknife(classes) + variance / count : varianceOfOwnGains(classes);
    return Math.max(this.ci95, halfWidth95(total, classes.length - 1));
  }

  /** `before` stands for the baseline. The correlation is Pearson's, or 0 when either's errors never vary. */
  get breakdown(): Breakdown {
    const [d, c, b, a] = this.#outcomes;
    const total = a + b + c + d;
    const spread = Math.sqrt((a + b) * (c + d) * (a + c) * (b + d));
    return {
      bothRight: a / total,
      onlyBaseline: b / total,
      onlyPlugin: c / total,
      bothWrong: d / total,
      errorCorrelation: spread === 0 ? 0 : (a * d - b * c) / spread,
    };
  }

  /**
   * Leaves out each class in turn, with every episode that has it. An episode is left out once for each of its
   * classes, which counts the episodes' own noise `way` times, so the expected noise is taken off. Half of that
   * noise's standard error stays on: without it, few episodes over many classes cover only 90%.
   */
  #jackknife(classes: readonly ClassTotals[]): number {
    const { count, mean, variance } = this.#episodes;
    let [squares, noise] = [0, 0];
    for (const { episodes, gain } of classes) {
      squares += ((mean * count - gain) / (count - episodes) - mean) ** 2;
      noise += variance * (1 / (count - episodes) - 1 / count);
    }
    const n = classes.length;
    return Math.max(0, ((squares - noise * (1 - Math.sqrt(2 / n) / 2)) * (n - 1)) / n);
  }
}

/** For when a class is in every episode, and so cannot be left out. */
function varianceOfOwnGains(classes: readonly ClassTotals[]): number {
  const gains = new Moments();
  for (const { won, queries } of classes) gains.add(won / Math.max(1, queries));
  return gains.variance / gains.count;
}
