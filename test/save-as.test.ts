import { cpSync, readFileSync } from 'node:fs';
import { bundle, compare, loadBundle, score } from 'fewfold';
import { expect, it } from 'vitest';
import { toyProject } from './support/toy.js';

const toy = await toyProject();
const entryOf = ({ config }, name) => JSON.parse(readFileSync(config, 'utf8')).scorers[name];

it('a saved ensemble, bundled with none of the flags of the comparison, scores as it was measured', async () => {
  const options = toy.amended({});
  const [episodesFile, perQuery] = [toy.path('episodes.json'), toy.path('answers.csv')];
  const flags = {
    way: 4,
    shot: 2,
    query: 3,
    fitSeed: 3,
    maxPerClass: 9,
    episodes: 1,
    saveEpisodes: episodesFile,
    perQuery,
  };
  const { savedAs } = await compare({ ...options, ...flags, with: 'self,simforest', saveAs: 'best' });
  expect([savedAs, entryOf(options, 'best')]).toMatchObject([
    'best',
    { members: ['protonet', 'self:protonet', 'simforest'], fusion: 'calibrated' },
  ]);

  const [header, ...rows] = readFileSync(perQuery, 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.split(','));
  const column = header.indexOf('protonet + self:protonet + simforest (calibrated) predicted');
  const [scores] = (await score({ ...options, scorer: 'best', episodesFile })).scores;
  expect(scores.map((row) => Math.max(...row))).toEqual(
    rows.map((row) => expect.closeTo(Number(row[column + 2]), 5)),
  );

  const [{ classes, Support }] = JSON.parse(readFileSync(episodesFile, 'utf8')).episodes;
  for (const file of Support.flat()) cpSync(toy.path('data', file), toy.path('own', file));
  // No scorer is named, since what was saved is now the default.
  const { out, calibration, scorer } = await bundle({
    ...options,
    support: toy.path('own/test'),
    out: toy.path('best.fewfold'),
  });
  expect(scorer).toBe('best');
  const answers = await (await loadBundle(out)).classify(rows.map((row) => toy.path('data', row[3])));
  expect(answers.map(({ label }) => label)).toEqual(rows.map((row) => row[column]));
  // Calibration multiplies every logit by one number.
  const logOdds = ([a, b]) => Math.log(a / b);
  expect(
    answers.map(
      ({ probabilities }) => logOdds(classes.map((name) => probabilities[name])) / calibration.scale,
    ),
  ).toEqual(scores.map((row) => expect.closeTo(logOdds(row), 2)));
});

it('keeps an ensemble for each shot, and the next comparison shows each', async () => {
  const options = { ...toy.amended({}), shot: [1, 3], episodes: 10 };
  const measured = await compare({ ...options, saveAs: 'best' });
  expect(entryOf(options, 'best')).toMatchObject({ fit: { shot: 3 }, byShot: { 1: { fit: { shot: 1 } } } });
  expect((await compare(options)).runs.map(({ scorers }) => scorers.best.accuracy)).toEqual(
    measured.runs.map(({ ensembles }) => ensembles[1].accuracy),
  );
});

it.each([
  [{ saveAs: 'best', baseline: 'protonet,protonet:b' }, 'Name one --baseline'],
  [{ saveAs: 'best', with: [] }, 'nothing to save'],
  [{ saveAs: 'a:b' }, 'must be a name without ":"'],
  [{ saveAs: 'taken' }, 'Replace it with --force'],
  [{ saveAs: 'protonet', force: true }, "which the ensemble's members use"],
])('refuses %j, and writes nothing', async (flags, message) => {
  const options = toy.amended({ scorers: { taken: { type: 'ensemble', members: ['protonet'] } } });
  const before = readFileSync(options.config, 'utf8');
  await expect(compare({ ...options, episodes: 2, ...flags })).rejects.toThrow(message);
  expect(readFileSync(options.config, 'utf8')).toBe(before);
});
