import { InputError, type Matrix } from '@fewfold/core';
import { countOf, type Rows } from './inbox.js';

export function checkTrainingSet({ rows, cols }: Matrix, labels: Uint8Array): void {
  if (rows === 0 || cols === 0) throw new InputError('a classifier needs at least one row and one column.');
  if (labels.length !== rows) {
    throw new InputError(`there are ${rows} rows but ${labels.length} labels. Give one label for each row.`);
  }
  const wrong = labels.findIndex((label) => label > 1);
  if (wrong >= 0) throw new InputError(`row ${wrong} has the label ${labels[wrong]}. Labels must be 0 or 1.`);
}

export function checkWidth(rows: Rows, fitted: number): void {
  if (countOf(rows) === 0) return;
  const cols = 'vectors' in rows ? rows.vectors[0].length : rows.cols;
  if (cols !== fitted) {
    throw new InputError(`the classifier was fitted on ${fitted} columns, and these rows have ${cols}.`);
  }
}
