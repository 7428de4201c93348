import { readFileSync } from 'node:fs';
import { compare, latexTable, markdownTable } from 'fewfold';
import { describe, expect, it } from 'vitest';
import { scratch } from './support/scratch.js';
import { classes, TOY_CONFIG, toyProject, writeClasses } from './support/toy.js';

const toy = await toyProject();
const quick = { ...toy.options, episodes: 30, query: 3, fusion: 'calibrated' };

it('pairs baselines with each other, in every format', async () => {
  const report = toy.path('pairs.html');
  const result = await compare({
    ...toy.options,
    episodes: 30,
    baseline: 'protonet,protonet:b,protonet:a',
    with: [],
    report,
  });
  const [{ scorers, differences }] = result.runs;
  expect(differences).toMatchObject([
    {
      a: 'protonet',
      b: 'protonet:b',
      difference: expect.closeTo(scorers.protonet.accuracy - scorers['protonet:b'].accuracy, 9),
    },
    { a: 'protonet', b: 'protonet:a', difference: 0, ci95: 0, classCi95: 0 },
    { a: 'protonet:b', b: 'protonet:a' },
  ]);
  expect(differences[0].classCi95).toBeGreaterThan(differences[0].ci95);
  const printed = toy.run(
    'compare',
    '--episodes',
    '2',
    '--baseline',
    'protonet,protonet:b',
    '--with',
    '',
  ).stdout;
  for (const text of [markdownTable(result), latexTable(result), readFileSync(report, 'utf8'), printed]) {
    expect(text).toContain('protonet minus protonet:b');
  }
});

it('gives a row for each plug-in beside the joint ensemble, and judges the joint one', async () => {
  const [{ ensembles, verdict }] = (await compare({ ...quick, with: 'simforest,linear:a', each: true })).runs;
  const [alone] = (await compare({ ...quick, with: 'simforest' })).runs[0].ensembles;
  expect(ensembles.map((each) => each.with.join())).toEqual(['simforest,linear:a', 'simforest', 'linear:a']);
  expect(ensembles[1]).toEqual({ ...alone, part: true });
  expect(verdict.match(/±/g)).toHaveLength(1);
});

describe('a sweep', () => {
  it('gives the mean and spread of the runs that it stands for', async () => {
    const result = await compare({
      ...quick,
      sweep: { 'simforest.trees': [2, 20] },
      fitSeeds: [0, 1],
      maxPerClass: 15,
      displayNames: { simforest: 'Sim & Forest' },
    });
    const two = toy.amended({ scorers: { simforest: { ...TOY_CONFIG.scorers.simforest, trees: 2 } } });
    const gains = [];
    for (const fitSeed of [0, 1])
      gains.push((await compare({ ...quick, ...two, fitSeed, maxPerClass: 15 })).runs[0].ensembles[0].gain);
    const rows = result.sweep.rows.filter(({ gain }) => gain);
    expect(rows.map(({ settings }) => settings)).toEqual([
      { 'simforest.trees': 2 },
      { 'simforest.trees': 20 },
    ]);
    expect(rows[0].gain).toEqual({
      values: gains,
      mean: expect.closeTo((gains[0] + gains[1]) / 2, 9),
      sd: expect.closeTo(Math.abs(gains[0] - gains[1]) / Math.SQRT2, 9),
    });
    expect(result.sweep.rows.filter(({ members }) => members.join() === 'protonet')).toHaveLength(1);
    expect(result).toMatchObject({
      data: 'data',
      maxPerClass: 15,
      warnings: [expect.stringContaining('flatters')],
    });
    const latex = latexTable(result, { label: 'tab:trees' });
    expect(latex).toMatch(/Data: data, the first 15 images.*Fit seeds 0 and 1.*\\label\{tab:trees\}/s);
    expect(latex).toContain('protonet + Sim \\& Forest (trees = 20, calibrated)');
    expect(latex.match(/mathbf\{([\d.]+)/g)).toEqual([
      `mathbf{${(100 * Math.max(...result.sweep.rows.map(({ accuracy }) => accuracy.mean))).toFixed(2)}`,
    ]);
  });

  it('keeps the test classes of a dataset with no splits across fit seeds', async () => {
    const data = await writeClasses(scratch(), classes('plain', 20, 5));
    const { sweep } = await compare({ ...quick, data, fitSeeds: [0, 1] });
    expect(sweep.rows[0]).toMatchObject({ members: ['protonet'], accuracy: { sd: 0 } });
  });

  it.each([
    [['--sweep', 'simforest.tress=1,2'], 'Did you mean "trees"?'],
    [['--sweep', 'simforest.classifier=mlp,tree'], 'unknown value "tree"'],
    [['--sweep', 'trees=1'], 'SCORER.OPTION'],
    [['--fit-seeds', '0,1', '--save-as', 'x'], '--save-as is about one comparison'],
    [['--latex', 'a.tex', '--latex-label', '}\\input{x'], 'LaTeX label'],
  ])('refuses %j before any work', (flags, message) => {
    expect(toy.run('compare', ...flags)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    });
  });
});
