import { argmax, type Format, InputError, type Matrix, matrix, pack, unpack } from '@fewfold/core/toolkit';
import type { Examples, Label } from './inputs.js';
import { type Settings, wavesPerRound } from './options.js';
import type { Scaler } from './scaler.js';
import { scoreWaves, type Waves } from './waves.js';

const FORMAT: Format = { name: 'GBRFF model', version: 1 };

/** What format 1 holds. */
export interface Model {
  readonly classes: readonly Label[];
  readonly settings: Settings;
  readonly scaler: Scaler;
  /** One per class, or only that of class 1 where there are two classes. */
  readonly classifiers: readonly Waves[];
}

/** [rows, classes]: half the log-odds of each class against the rest, after the first `rounds` rounds. */
export function scoresOf(model: Model, rows: Matrix, rounds = model.settings.rounds): Matrix {
  const count = rounds * wavesPerRound(model.settings);
  const columns = model.classifiers.map((waves) => scoreWaves(waves, model.scaler, rows, count));
  if (columns.length === 1) columns.unshift(columns[0].map((score) => -score));
  return matrix(rows.rows, columns.length, (row, col) => columns[col][row]);
}

/** The best class of each row. Of two classes, a score of exactly zero goes to the second, as in the paper. */
export function classesOf(scores: Matrix): Uint32Array {
  return new Uint32Array(scores.rows).map((_, row) =>
    scores.cols === 2 ? Number(scores.data[2 * row + 1] >= 0) : argmax(scores, row),
  );
}

export function countCorrect(model: Model, { rows, labels }: Examples, rounds?: number): number {
  return classesOf(scoresOf(model, rows, rounds)).filter((guess, row) => guess === labels[row]).length;
}

/** The probability at which a score minimises the expected exponential loss. */
export function probabilityOf(score: number): number {
  return 1 / (1 + Math.exp(-2 * score));
}

export function saveModel(model: Model): Uint8Array {
  return pack(FORMAT, model);
}

export function loadModel(bytes: Uint8Array): Model {
  const model = unpack<Model>(FORMAT, bytes);
  if (!isSound(model)) throw new InputError(`this ${FORMAT.name} is damaged. Fit and save it again.`);
  return model;
}

/** The kernels trust these lengths. */
function isSound(model: Partial<Model> | undefined): boolean {
  const { settings, scaler, classifiers, classes } = model ?? {};
  if (!settings || !scaler || !Array.isArray(classifiers) || !Array.isArray(classes)) return false;
  const [count, cols] = [settings.rounds * wavesPerRound(settings), scaler.mean?.length];
  const holds = (array: unknown, length: number) =>
    array instanceof Float32Array && array.length === length && array.every(Number.isFinite);
  return (
    holds(scaler.mean, cols) &&
    holds(scaler.scale, cols) &&
    classes.length >= 2 &&
    classifiers.length === (classes.length === 2 ? 1 : classes.length) &&
    classifiers.every(
      ({ bias, omegas, phases, amplitudes }: Waves) =>
        Number.isFinite(bias) &&
        holds(omegas, count * cols) &&
        holds(phases, count) &&
        holds(amplitudes, count),
    )
  );
}
