/** The running mean and variance of a stream (Welford, 1962). */
export class Moments {
  count = 0;
  mean = 0;
  #squares = 0;

  add(value: number): void {
    const before = value - this.mean;
    this.mean += before / ++this.count;
    this.#squares += before * (value - this.mean);
  }

  get variance(): number {
    return this.count < 2 ? 0 : this.#squares / (this.count - 1);
  }

  /** The half-width of the mean's 95% interval. */
  get ci95(): number {
    return halfWidth95(this.variance / this.count, this.count - 1);
  }
}

/** Student's half-width for a fraction. With no degree of freedom nothing is known, and it is the whole range. */
export function halfWidth95(variance: number, freedom: number): number {
  return freedom < 1 ? 1 : studentQuantile(freedom) * Math.sqrt(variance);
}

/** The 97.5% point of Student's t: tabled, then the series of Abramowitz and Stegun, 26.7.5. */
function studentQuantile(freedom: number): number {
  const series = 1.959964 + 2.372272 / freedom + 2.822499 / freedom ** 2 + 2.55585 / freedom ** 3;
  return [12.7062, 4.3027, 3.1824, 2.7764, 2.5706][freedom - 1] ?? series + 1.589534 / freedom ** 4;
}

/** The chance that a random positive scores above a random negative: the area under the ROC curve. */
export function areaUnderRoc(positives: readonly number[], negatives: readonly number[]): number {
  const sorted = Float64Array.from(negatives).sort();
  let [below, notAbove, wins] = [0, 0, 0];
  for (const value of Float64Array.from(positives).sort()) {
    while (below < sorted.length && sorted[below] < value) below++;
    while (notAbove < sorted.length && sorted[notAbove] <= value) notAbove++;
    wins += (below + notAbove) / 2;
  }
  return wins / (positives.length * negatives.length);
}

/** Wilson's 95% interval for a share, which stays honest near 0 and 1 and for few trials. */
export function wilsonInterval(successes: number, trials: number): [number, number] {
  const z2 = 1.959964 ** 2;
  const centre = (successes + z2 / 2) / (trials + z2);
  const half = Math.sqrt((z2 * successes * (trials - successes)) / trials + z2 ** 2 / 4) / (trials + z2);
  return [Math.max(0, centre - half), Math.min(1, centre + half)];
}

/** The value that this share of the others lie below. */
export function quantile(values: readonly number[], share: number): number {
  return Float64Array.from(values).sort()[Math.round(share * (values.length - 1))];
}
