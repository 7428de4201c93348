import { execFileSync } from 'node:child_process';
import { compare } from 'fewfold';
import { expect, it } from 'vitest';
import { PYTHON } from './support/shared.js';
import { toyProject } from './support/toy.js';

const toy = await toyProject();
const perQuery = toy.path('queries.csv');
// Few and unbalanced episodes, so that some classes are never asked about, or only predicted.
const task = { shot: [1, 2], query: 2, episodes: 3, dirichlet: 0.2 };
const { runs, summary } = await compare({ ...toy.options, ...task, perQuery });

it('has a flat row for each scorer and ensemble of each run', () => {
  const { scorers, ensembles } = runs[1];
  const rows = summary.filter(({ shot }) => shot === 2);
  expect(rows).toHaveLength(Object.keys(scorers).length + ensembles.length);
  const figures = ({ accuracy, ci95, macroF1 }) => ({
    target: null,
    way: 5,
    shot: 2,
    accuracy,
    ci95,
    macroF1,
  });
  expect(rows[0]).toEqual({
    ...figures(scorers.protonet),
    ...{ scorer: 'protonet', with: [], fusion: null, gain: null, gainCi95: null, gainClassCi95: null },
  });
  const { gain, gainCi95, gainClassCi95 } = ensembles[1];
  expect(rows.at(-1)).toEqual({
    ...figures(ensembles[1]),
    ...{ scorer: 'protonet', with: ['simforest'], fusion: 'calibrated', gain, gainCi95, gainClassCi95 },
  });
});

const SCIKIT_LEARN = `
import csv, json, sys
from sklearn.metrics import f1_score
rows = list(csv.DictReader(open(sys.argv[1], encoding="utf-8-sig")))
def f1(shot, name):
    pairs = [(row["class"], row[name + " predicted"]) for row in rows if int(row["shot"]) == shot]
    return f1_score(*zip(*pairs), average="macro")
print([float(f1(*each)) for each in json.loads(sys.argv[2])])`;

it.skipIf(!PYTHON)("has scikit-learn's macro-F1 on the per-query CSV", () => {
  const columns = summary.map(({ shot, scorer, with: plugins, fusion }) => [
    shot,
    fusion ? `${[scorer, ...plugins].join(' + ')} (${fusion})` : scorer,
  ]);
  const expected = JSON.parse(
    `${execFileSync(PYTHON, ['-c', SCIKIT_LEARN, perQuery, JSON.stringify(columns)])}`,
  );
  expect(summary.map(({ macroF1 }) => macroF1)).toEqual(expected.map((f1) => expect.closeTo(f1, 12)));
});
