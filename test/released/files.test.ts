import { copyFileSync, readdirSync, readFileSync } from 'node:fs';
import {
  adaboost,
  check,
  compare,
  extraTrees,
  loadBundle,
  loadGbrff,
  matrix,
  mlp,
  mlRandomForest,
  randomForest,
  rowsOf,
} from 'fewfold';
import { expect, it } from 'vitest';
import { toyImage, writeClasses } from '../support/toy.js';
import { fixture, readFixture, releasedProject } from './fixtures.js';

const learners = { adaboost, extraTrees, mlp, mlRandomForest, randomForest };
const project = releasedProject();

it('a seed draws the episodes that it drew', async () => {
  const saveEpisodes = project.path('drawn.json');
  const drawn = async (options) => {
    await compare({
      ...project.options,
      baseline: 'protonet',
      with: [],
      episodes: 2,
      saveEpisodes,
      ...options,
    });
    return JSON.parse(readFileSync(saveEpisodes, 'utf8'));
  };
  expect(await drawn({ way: 3, query: 2, seed: 7 })).toEqual(readFixture('project/episodes.json'));
  const sizes = Object.fromEntries(Array.from({ length: 14 }, (_, i) => [`c${i}`, 40]));
  const data = await writeClasses(project.path('plain'), sizes, 40, 0);
  expect(await drawn({ data, shot: [1, 20], seed: 3, fitSeed: 4 })).toEqual(
    readFixture('episodes-of-plain-folders.json'),
  );
});

it('the probes of an encoder and of a scorer still pass', async () => {
  const { scorers } = await check({ ...project.options, scorer: 'feat,protonet' });
  const probe = { name: 'probe', status: 'passed' };
  expect(scorers.map(({ checks }) => checks.at(-1))).toEqual([probe, probe]);
});

it.each(Object.entries(readFixture('models/answers.json')))(
  'a saved %s answers as it did',
  async (name, answers) => {
    const bytes = readFileSync(fixture(`models/${name}.bin`));
    const rows = matrix(4, 3, (row, col) => Math.cos(row * 5 + col));
    const found = name.includes('brff')
      ? rowsOf(loadGbrff(bytes).probabilities(rows)).map((row) => row[1])
      : await (await learners[name]().load(bytes, 1)).predict(rows);
    expect([...found]).toEqual(answers.map((answer) => expect.closeTo(answer, 5)));
  },
);

it('a bundle of every plug-in, classifier and variant answers as it did', async () => {
  const classifier = await loadBundle(fixture('plugins.fewfold'));
  const queries = await Promise.all(['cat', 'dog', 'yak'].map((name) => toyImage(name, 50, 60)));
  const answers = await classifier.classify(queries, { reject: true });
  expect(answers.map(({ label }) => label)).toEqual([null, 'dog', null]);
  const expected = [
    [0.278114, 0.721801, 8.43946e-5],
    [2.20143e-6, 0.999996, 2.02895e-6],
    [0.888846, 0.0410458, 0.0701078],
  ];
  expect(answers.map(({ probabilities: { cat, dog, owl } }) => [cat, dog, owl].map(Math.log))).toEqual(
    expected.map((row) => row.map((probability) => expect.closeTo(Math.log(probability), 3))),
  );
});

it('a bundle of every family loses nothing when it is saved again', async () => {
  const classifier = await loadBundle(project.path('families.fewfold'));
  await classifier.save(project.path('again.fewfold'));
  const again = await loadBundle(project.path('again.fewfold'));
  const image = project.path('cat.png');
  expect(await again.classify(image)).toEqual(await classifier.classify(image));
});

it('a bundle of format 2 finds the embeddings, layers and pixels of every family, and answers as it did', async () => {
  const classifier = await loadBundle(fixture('format-2.fewfold'));
  const answers = await classifier.classify(['cat.png', 'yak.png'].map((name) => project.path(name)));
  expect(answers.map(({ probabilities }) => Object.values(probabilities))).toEqual(
    [
      [0.904325, 0.091449, 0.004226],
      [0.857772, 0.124211, 0.018018],
    ].map((row) => row.map((probability) => expect.closeTo(probability, 4))),
  );
});

it('a bundle that is saved over itself leaves a copy with its photos', async () => {
  const path = project.path('own.fewfold');
  copyFileSync(fixture('plugins.fewfold'), path);
  const classifier = await loadBundle(path);
  await classifier.save(path);
  await classifier.save(path);
  expect(readdirSync(project.folder).filter((name) => name.startsWith('own.'))).toEqual([
    'own.fewfold',
    'own.fewfold.v1',
  ]);
  expect(readFileSync(`${path}.v1`).equals(readFileSync(fixture('plugins.fewfold')))).toBe(true);
});
