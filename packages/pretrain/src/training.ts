import { setImmediate } from 'node:timers/promises';
import { InputError, type Reporter } from '@fewfold/core';
import type { Batches } from './batches.js';
import type { Checkpoint, Epoch } from './checkpoint.js';
import type { Learner } from './learner.js';
import type { Recipe } from './recipes.js';

const CHECKPOINT_INTERVAL_MS = 60_000;

export type TrainingState = Pick<Checkpoint, 'losses' | 'history'>;

export interface Training {
  readonly learner: Learner;
  readonly batches: Batches;
  readonly learningRate: Recipe['learningRate'];
  readonly epochs: number;
  readonly reporter: Reporter;
  validate(learner: Learner): Epoch['validation'];
  save(reached: TrainingState): void;
  onEpoch?(epoch: Epoch): void;
}

/** Trains from `start` to the end. It saves after each epoch, and once a minute within one. */
export async function train(training: Training, start?: TrainingState): Promise<Epoch[]> {
  const { learner, batches, epochs } = training;
  const losses = Array.from(start?.losses ?? []);
  const history = [...(start?.history ?? [])];
  let savedAt = performance.now();
  const save = () => {
    training.save({ losses: Float32Array.from(losses), history });
    savedAt = performance.now();
  };
  for (let epoch = history.length + 1; epoch <= epochs; epoch++) {
    const end = epoch * batches.perEpoch;
    const progress = training.reporter.progress(`Epoch ${epoch} of ${epochs}`, end - losses.length);
    try {
      for (let step = losses.length; step < end; step++) {
        const done = (step + 0.5) / (epochs * batches.perEpoch);
        const loss = learner.step(...batches.at(step), training.learningRate(done));
        if (!Number.isFinite(loss)) {
          throw new InputError(`training diverged in epoch ${epoch}. Try another --fit-seed or --recipe.`);
        }
        losses.push(loss);
        progress.advance(1);
        if (performance.now() - savedAt >= CHECKPOINT_INTERVAL_MS) save();
        await setImmediate(); // a step blocks; let signals and output through
      }
    } finally {
      progress.finish();
    }
    const loss = losses.slice(-batches.perEpoch).reduce((sum, each) => sum + each) / batches.perEpoch;
    history.push({ epoch, loss, validation: training.validate(learner) });
    save();
    training.onEpoch?.(history[epoch - 1]);
  }
  return history;
}

/** Times a few steps and one validation, undoes the steps, and scales up to what is left. */
export function estimateSeconds(training: Training, start?: TrainingState): number {
  const { learner, batches, epochs, validate } = training;
  const epochsLeft = epochs - (start?.history.length ?? 0);
  if (epochsLeft === 0) return 0;
  const state = learner.state();
  const step = () => learner.step(...batches.at(0), 0);
  step(); // the first also sets up kernels
  const perStep = secondsEach(step, Math.min(batches.perEpoch, 10));
  learner.restore(state);
  const stepsLeft = epochs * batches.perEpoch - (start?.losses.length ?? 0);
  return stepsLeft * perStep + epochsLeft * secondsEach(() => validate(learner), 1);
}

/** Stops early after two seconds. */
function secondsEach(work: () => unknown, most: number): number {
  const start = performance.now();
  let runs = 0;
  for (; runs < most && performance.now() - start < 2000; runs++) work();
  return (performance.now() - start) / 1000 / Math.max(runs, 1);
}
