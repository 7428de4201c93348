import type { Comparison, ComparisonRun } from '@fewfold/core';
import { describe, expect, it } from 'vitest';
import { latexTable } from './latex.js';
import { markdownTable } from './markdown.js';

function run(shot: number, baseline: string, changes: Partial<ComparisonRun> = {}): ComparisonRun {
  const gains = { gain: -0.0125, gainCi95: 0.001, gainClassCi95: 0.009, corrected: 0, broken: 0.0125 };
  const team = {
    baseline,
    with: ['forest'],
    fusion: 'mean',
    parameters: [],
    errorCorrelation: 0,
    breakdown: {},
  };
  return {
    ...{
      way: 5,
      shot,
      query: 15,
      episodes: 1000,
      classes: 20,
      skipped: [],
      verdict: '',
      controlEnsembles: [],
    },
    scorers: { [baseline]: { role: 'baseline', accuracy: 0.5, ci95: 0.007 } },
    ensembles: [{ ...team, ...gains, accuracy: 0.4875, ci95: 0.006 }],
    ...changes,
  };
}

const comparison = (...runs: ComparisonRun[]): Comparison => ({
  version: 1,
  runs,
  seed: 3,
  fitSeed: 0,
  warnings: [],
});

describe('markdownTable', () => {
  it('gives each task its columns, and leaves a gap where a method sat one out', () => {
    const lines = markdownTable(comparison(run(1, 'a'), run(5, 'a', { ensembles: [] }))).split('\n');
    expect(lines.slice(0, 4).map((line) => line.replace(/ +/g, ' ').replace(/--+/g, '--'))).toEqual([
      '| Method | Accuracy, 5-way 1-shot | Gain, 5-way 1-shot | Accuracy, 5-way 5-shot | Gain, 5-way 5-shot |',
      '| -- | --: | --: | --: | --: |',
      '| a | 50.00 ± 0.70 | | 50.00 ± 0.70 | |',
      '| a + forest (mean) | 48.75 ± 0.60 | -1.25 ± 0.90 | | |',
    ]);
  });

  it('states episodes, fusion and both intervals in its caption', () => {
    expect(markdownTable(comparison(run(1, 'a')))).toMatch(
      /1,000 episodes from 20 test classes.*seed 3.*interval over episodes.*interval over test classes.*Fusion: mean/,
    );
  });

  it('says which task had how many episodes where they differ', () => {
    expect(markdownTable(comparison(run(1, 'a'), run(5, 'a', { episodes: 1 })))).toMatch(
      /1,000 episodes .* \(5-way 1-shot\) and 1 episode .* \(5-way 5-shot\)/,
    );
  });

  it('keeps a name in its cell, as text', () => {
    expect(markdownTable(comparison(run(1, 'a|_b_\n<i>[c]')))).toContain(
      '| a\\|\\_b\\_\ufffd\\<i\\>\\[c\\] ',
    );
  });
});

describe('latexTable', () => {
  it('has as many cells in each row as the tabular has columns', () => {
    const table = latexTable(comparison(run(1, 'a'), run(5, 'a')));
    expect(table).toContain('\\begin{tabular}{lrrrr}');
    expect(table).toContain('\\cmidrule(lr){2-3} \\cmidrule(lr){4-5}');
    expect(table).toContain('a & $\\mathbf{50.00} \\pm 0.70$ &  & $\\mathbf{50.00} \\pm 0.70$ &  \\\\');
  });

  it('escapes every character that TeX would obey', () => {
    const table = latexTable(comparison(run(1, '[a]_%&$#{}\\~^')));
    expect(table).toContain(
      '{[}a]\\_\\%\\&\\$\\#\\{\\}\\textbackslash{}\\textasciitilde{}\\textasciicircum{} &',
    );
    expect(table).toContain('\\caption{Accuracy in \\% on');
  });
});
