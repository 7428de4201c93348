import { silentReporter } from '@fewfold/core';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { RECIPES } from './recipes.js';
import { estimateSeconds, type Training, type TrainingState, train } from './training.js';

/** Two epochs of four steps on a clock where a step takes 25 s. The loss of a step is its number. */
function slowTraining(changes: Partial<Training> = {}) {
  let now = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => now);
  const saved: TrainingState[] = [];
  const training: Training = {
    learner: {
      step(pixels) {
        now += 25_000;
        return pixels[0];
      },
      state: () => [],
      restore() {},
    },
    batches: { perEpoch: 4, at: (step) => [Float32Array.of(step), Int32Array.of(0)] },
    learningRate: () => 0.1,
    epochs: 2,
    reporter: silentReporter,
    validate: () => null,
    save: (reached) => saved.push(structuredClone(reached)),
    ...changes,
  };
  return { training, saved };
}

afterEach(() => vi.restoreAllMocks());

describe('training', () => {
  it('saves after each epoch and each minute, and ends the same from any of those', async () => {
    const { training, saved } = slowTraining();
    const history = await train(training);
    expect(history.map(({ loss }) => loss)).toEqual([1.5, 5.5]);
    expect(saved.map(({ losses }) => losses.length)).toEqual([3, 4, 7, 8]);
    for (const reached of saved) expect(await train(slowTraining().training, reached)).toEqual(history);
  });

  it('estimates the time of the steps that are left', () => {
    const { training } = slowTraining();
    expect(estimateSeconds(training)).toBe(200);
    expect(estimateSeconds(training, { losses: new Float32Array(3), history: [] })).toBe(125);
  });

  it('stops at a loss that is not a number, and saves nothing of it', async () => {
    const { training, saved } = slowTraining({
      learner: { step: () => Number.NaN, state: () => [], restore() {} },
    });
    await expect(train(training)).rejects.toThrow('diverged in epoch 1');
    expect(saved).toEqual([]);
  });

  it("divides the paper's learning rate by 10 after epochs 30, 60 and 90", () => {
    const rates = [0.5, 29.5, 30.5, 59.5, 60.5, 89.5, 90.5].map((epoch) =>
      RECIPES.paper.learningRate(epoch / 100),
    );
    expect(rates).toEqual([0.1, 0.1, 0.01, 0.01, 0.001, 0.001, 0.0001]);
  });
});
