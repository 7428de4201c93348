import { type BinaryLearner, InputError, type Matrix, type Progress } from '@fewfold/core/toolkit';
import { countOf, type Rows } from './row-buffer.js';

/** The kernels hold a row's index in 24 bits. */
const MOST_ROWS = 2 ** 24;
const MOST_COUNT = 100_000;

type Fit = BinaryLearner['fit'];
type Train = (...args: [...Parameters<Fit>, progress: Progress]) => Promise<Uint8Array>;

/** A learner's `fit`: checks the training set, and gives `train` a progress bar of `steps` steps. */
export function checkedFit(task: string, steps: number, train: Train): Fit {
  return async (data, labels, settings) => {
    checkTrainingSet(data, labels);
    const progress = settings.progress(task, steps);
    return train(data, labels, settings, progress).finally(() => progress.finish());
  };
}

function checkTrainingSet({ rows, cols, data }: Matrix, labels: Uint8Array): void {
  if (rows === 0 || cols === 0) throw new InputError('a classifier needs at least one row and one column.');
  if (rows > MOST_ROWS) throw new InputError(`a classifier takes up to ${MOST_ROWS} rows, not ${rows}.`);
  if (labels.length !== rows) {
    throw new InputError(`there are ${rows} rows but ${labels.length} labels. Give one label for each row.`);
  }
  const wrong = labels.findIndex((label) => label > 1);
  if (wrong >= 0) throw new InputError(`row ${wrong} has the label ${labels[wrong]}. Labels must be 0 or 1.`);
  for (let at = 0; at < data.length; at++) {
    if (Number.isFinite(data[at])) continue;
    throw new InputError(
      `row ${Math.floor(at / cols)}, column ${at % cols} is ${data[at]}. Values must be finite.`,
    );
  }
}

export function checkWidth(rows: Rows, fitted: number): void {
  if (countOf(rows) === 0) return;
  const cols = 'vectors' in rows ? rows.vectors[0].length : rows.cols;
  if (cols !== fitted) {
    throw new InputError(`the classifier was fitted on ${fitted} columns, and these rows have ${cols}.`);
  }
}

export function checkCounts(options: Readonly<Record<string, number>>): void {
  for (const [name, value] of Object.entries(options)) {
    if (!Number.isInteger(value) || value < 1 || value > MOST_COUNT) {
      throw new InputError(`"${name}" must be a whole number from 1 to ${MOST_COUNT}, not ${value}.`);
    }
  }
}
