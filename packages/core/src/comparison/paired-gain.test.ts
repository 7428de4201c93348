import { describe, expect, it } from 'vitest';
import { dirichletCounts } from '../episodes/dirichlet.js';
import { labelsOf } from '../episodes/episodes.js';
import { createRandom } from '../numeric/random.js';
import { PairedGain } from './paired-gain.js';

const TRUE_GAIN = 0.05;
const TRIALS = 400;

/** Each class has its own gain, around TRUE_GAIN. The two classifiers share their hard queries and episodes. */
function simulate(trial, { classes, way, episodes, spread, dirichlet }) {
  const random = createRandom(trial, 'simulation');
  const gains = Array.from({ length: classes }, () => TRUE_GAIN + spread * random.normal());
  const paired = new PairedGain();
  const [before, after] = [new Uint8Array(5 * way), new Uint8Array(5 * way)];
  for (let episode = 0; episode < episodes; episode++) {
    const drawn = random.sample(classes, way);
    const counts = dirichlet
      ? dirichletCounts(
          dirichlet,
          5 * way,
          drawn.map(() => 5 * way),
          random,
        )
      : drawn.map(() => 5);
    const queries = counts.map((count) => new Array(count));
    const labels = labelsOf(queries);
    const ease = 0.4 + 0.3 * random.next();
    for (let row = 0; row < before.length; row++) {
      const luck = random.next();
      before[row] = luck < ease;
      after[row] = (random.next() < 0.8 ? luck : random.next()) < ease + gains[drawn[labels[row]]];
    }
    paired.add({ classes: drawn, queries }, before, after);
  }
  return { paired, onTheseClasses: gains.reduce((a, b) => a + b) / classes };
}

function coverage(setting) {
  const runs = Array.from({ length: TRIALS }, (_, trial) => simulate(trial, setting));
  const share = (covers) => runs.filter(covers).length / TRIALS;
  return {
    episodesOfThese: share(
      ({ paired, onTheseClasses }) => Math.abs(paired.gain - onTheseClasses) <= paired.ci95,
    ),
    episodesOfAll: share(({ paired }) => Math.abs(paired.gain - TRUE_GAIN) <= paired.ci95),
    classesOfAll: share(({ paired }) => Math.abs(paired.gain - TRUE_GAIN) <= paired.classCi95),
  };
}

describe.each([
  { classes: 20, way: 5, episodes: 400, spread: 0.05 },
  { classes: 200, way: 20, episodes: 150, spread: 0.08 },
  { classes: 5, way: 5, episodes: 200, spread: 0.05 },
  { classes: 20, way: 5, episodes: 400, spread: 0.05, dirichlet: 2 },
  { classes: 20, way: 5, episodes: 400, spread: 0.05, dirichlet: 0.3 },
  { classes: 5, way: 5, episodes: 200, spread: 0.05, dirichlet: 0.5 },
])('with $classes classes at $way-way, Dirichlet $dirichlet', (setting) => {
  const covered = coverage(setting);

  it('the interval over episodes covers the gain on those classes about 95% of the time', () => {
    expect(Math.abs(covered.episodesOfThese - 0.95)).toBeLessThan(0.03);
  });

  it('only the interval over classes covers the gain on all classes that often', () => {
    expect(Math.abs(covered.classesOfAll - 0.95)).toBeLessThan(0.03);
    expect(covered.episodesOfAll).toBeLessThan(0.8);
  });
});

it('where classes do not differ, the interval over classes errs on the wide side', () => {
  expect(coverage({ classes: 20, way: 5, episodes: 100, spread: 0 }).classesOfAll).toBeGreaterThan(0.94);
});

it('one episode tells nothing', () => {
  const { paired } = simulate(0, { classes: 20, way: 5, episodes: 1, spread: 0 });
  expect([paired.ci95, paired.classCi95]).toEqual([1, 1]);
});

it('counts agreement, and correlates errors', () => {
  const paired = new PairedGain();
  const episode = { classes: ['a'], queries: [new Array(5)] };
  paired.add(episode, Uint8Array.of(1, 1, 1, 0, 0), Uint8Array.of(1, 1, 0, 0, 0));
  expect(paired.breakdown).toEqual({
    bothRight: 0.4,
    onlyBaseline: 0.2,
    onlyPlugin: 0,
    bothWrong: 0.4,
    errorCorrelation: expect.closeTo(2 / 3),
  });
});
