import { type Matrix, softmaxRows } from '@fewfold/core/toolkit';
import { examplesOf, type Label, matrixOf, type Rows } from './inputs.js';
import { classesOf, loadModel, type Model, saveModel, scoresOf } from './model.js';
import { type GbrffOptions, settingsOf, warnOfIdle } from './options.js';
import { fitModel } from './trainer.js';

/** A fitted classifier of any of the five variants. */
export interface GbrffClassifier<L extends Label = Label> {
  /** The labels that it was fitted on, sorted. */
  readonly classes: readonly L[];
  /** The likeliest class of each row. */
  predict(rows: Rows): L[];
  /** One row per row and one column per class. Each row sums to 1. */
  probabilities(rows: Rows): Matrix;
  /** Versioned bytes for `loadGbrff`. */
  save(): Uint8Array;
}

/** Standardises the rows and fits a classifier: one for two classes, and one against the rest for each of more. */
export function fitGbrff<L extends Label>(
  rows: Rows,
  labels: ArrayLike<L>,
  options: GbrffOptions = {},
): GbrffClassifier<L> {
  const examples = examplesOf(rows, labels);
  const settings = settingsOf(options, examples.rows.cols);
  warnOfIdle(options, (message) => process.emitWarning(message));
  return classifierOf(fitModel(examples, settings));
}

/** Reads what `save` returned, in this release or any earlier one. */
export function loadGbrff<L extends Label = Label>(bytes: Uint8Array): GbrffClassifier<L> {
  return classifierOf(loadModel(bytes));
}

function classifierOf<L extends Label>(model: Model): GbrffClassifier<L> {
  const classes = model.classes as readonly L[];
  const score = (rows: Rows) => scoresOf(model, matrixOf(rows, model.scaler.mean.length));
  return {
    classes,
    predict: (rows) => Array.from(classesOf(score(rows)), (index) => classes[index]),
    probabilities(rows) {
      const scores = score(rows);
      return softmaxRows({ ...scores, data: scores.data.map(logProbabilityOf) });
    },
    save: () => saveModel(model),
  };
}

/** ln `probabilityOf(score)`, which stays finite where every class is rejected. */
function logProbabilityOf(score: number): number {
  return Math.min(0, 2 * score) - Math.log1p(Math.exp(-2 * Math.abs(score)));
}
