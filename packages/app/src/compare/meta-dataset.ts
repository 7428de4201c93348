// Tasks of unequal way and shot, as Meta-Dataset draws them from a set with no class hierarchy (Triantafillou et
// al., 2020, "Meta-Dataset: A Dataset of Datasets for Learning to Learn from Few Examples").
import { type Episode, type EpisodePlan, episodeDrawer, pick, type Random, type Split } from '@fewfold/core';

export const LEAST_WAY = 5;
const MOST_WAY = 50;
const MOST_QUERIES = 10;
const MOST_SUPPORT = 500;
/** The most that one class adds to the size of the support set. */
const MOST_CONTRIBUTION = 100;

/** There must be five classes, each with two images. */
export function* metaDatasetEpisodes(split: Split, count: number, random: Random): Generator<Episode> {
  const draw = episodeDrawer(split, random);
  const plan = (): EpisodePlan => {
    const way = LEAST_WAY + random.int(Math.min(MOST_WAY, split.length) - LEAST_WAY + 1);
    const classes = pick(split, random.sample(split.length, way));
    const sizes = classes.map(({ images }) => images.length);
    const query = Math.min(MOST_QUERIES, Math.floor(Math.min(...sizes) / 2));
    return { classes, shots: shotsOf(sizes, query, random), queries: sizes.map(() => query) };
  };
  for (let episode = 0; episode < count; episode++) yield draw(plan);
}

/** Each class gets one image, and a share of the rest in proportion to its size times exp(α). */
function shotsOf(sizes: readonly number[], query: number, random: Random): number[] {
  const beta = 1 - random.next(); // in (0, 1]
  const contributions = sizes.map((size) => Math.ceil(beta * Math.min(MOST_CONTRIBUTION, size - query)));
  const rest = Math.min(MOST_SUPPORT, sum(contributions)) - sizes.length;
  const weights = sizes.map((size) => size * 2 ** (2 * random.next() - 1)); // α in [log ½, log 2)
  const total = sum(weights);
  return sizes.map((size, label) => Math.min(size - query, 1 + Math.floor((rest * weights[label]) / total)));
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value);
}
