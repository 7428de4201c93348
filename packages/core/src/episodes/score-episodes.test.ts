import { setTimeout } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { matrix } from '../numeric/matrix.js';
import { createRandom } from '../numeric/random.js';
import { sampleEpisodes } from './episodes.js';
import { scoreEpisodes } from './score-episodes.js';

const SPLIT = Array.from({ length: 6 }, (_, label) => ({
  name: `${label}`,
  images: Array.from({ length: 20 }, (_, i) => ({ id: 20 * label + i })),
}));
const episodes = () => sampleEpisodes(SPLIT, { way: 5, shot: 1, query: 15 }, 500, createRandom(0, ''));

/** It takes its time, answers each query with its id, and fails on the block `failing`. */
function slowModel(failing?) {
  const state = { blocks: 0, running: 0, most: 0 };
  const scoreTasks = async (tasks) => {
    state.most = Math.max(state.most, ++state.running);
    await setTimeout(5);
    state.running--;
    if (++state.blocks === failing) throw new Error('it broke');
    return tasks.map(({ queries }) => matrix(queries.length, 5, (row) => queries[row].id));
  };
  return { state, blocks: scoreEpisodes([{ scoreTasks }], episodes(), createRandom(0, 'order')) };
}

it('hands on every episode in order with its own scores, and gives a model one block at a time', async () => {
  const { state, blocks } = slowModel();
  const found = [];
  for await (const block of blocks) found.push(...block);
  expect(found.map(({ scores }) => [...scores[0].data.filter((_, i) => i % 5 === 0)])).toEqual(
    [...episodes()].map(({ queries }) => queries.flat().map(({ id }) => id)),
  );
  expect(state).toEqual({ blocks: 4, running: 0, most: 1 });
});

it('throws a failure that happens while the reader is busy', async () => {
  const read = async () => {
    for await (const _ of slowModel(2).blocks) await setTimeout(20);
  };
  await expect(read()).rejects.toThrow('it broke');
});

it('leaves nothing running when the reader stops early', async () => {
  const { state, blocks } = slowModel();
  for await (const _ of blocks) break;
  expect(state).toMatchObject({ blocks: 2, running: 0 });
});
