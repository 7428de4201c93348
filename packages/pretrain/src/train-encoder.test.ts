import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sha256, silentReporter } from '@fewfold/core';
import { describe, expect, it, vi } from 'vitest';
import { scratch } from '../../../test/support/scratch.js';
import { TENSORFLOW } from '../../../test/support/tensorflow.js';
import { loadTensorFlow } from './backend.js';
import { patterns } from './testing.js';
import { type TrainOptions, trainEncoder } from './train-encoder.js';

function tiny(changes: Partial<TrainOptions> = {}): TrainOptions {
  const checkpoint = join(scratch(), 'encoder.onnx.checkpoint');
  const train = patterns('train', 4, 4);
  return {
    train,
    size: 16,
    epochs: 1,
    way: 5,
    fitSeed: 0,
    threads: 1,
    checkpoint,
    reporter: silentReporter,
    ...changes,
  };
}

describe('trainEncoder', () => {
  it.each([
    [{ recipe: 'papr' }, 'Did you mean "paper"?'],
    [{ size: 8 }, 'from 16 to 256, not 8'],
    [{ epochs: 0.5 }, '1 or more, not 0.5'],
    [{ train: patterns('train', 1, 4) }, 'at least 2 train classes, and the dataset has 1'],
  ])('refuses bad settings (%#)', (changes, message) =>
    expect(trainEncoder(tiny(changes))).rejects.toThrow(message),
  );
});

describe.skipIf(!TENSORFLOW)('trainEncoder on the native backend', () => {
  it('learns to tell new classes apart, and leaves no tensor behind', async () => {
    const data = { train: patterns('train', 16, 8), val: patterns('val', 8, 6) };
    const { history, plan } = await trainEncoder(tiny({ ...data, epochs: 16 }));
    expect(plan).toMatchObject({ recipe: 'small', classes: 16, images: 128, steps: 32, resumedSteps: 0 });
    expect(history[15].loss).toBeLessThan(history[0].loss / 4);
    expect(history[15].validation?.accuracy).toBeGreaterThan(0.9);
    expect(loadTensorFlow(1).memory().numTensors).toBe(0);
  });

  it('gives one file for one fit seed, with or without val classes, and another for another', async () => {
    const warn = vi.fn();
    const runs = [{ reporter: { ...silentReporter, warn } }, { val: patterns('val', 2, 2) }, { fitSeed: 1 }];
    const files: string[] = [];
    for (const changes of runs) files.push(sha256((await trainEncoder(tiny(changes))).onnx));
    expect(files[1]).toBe(files[0]);
    expect(files[2]).not.toBe(files[0]);
    expect(warn).toHaveBeenCalledWith(expect.stringContaining('two val classes'));
  });

  it("runs the paper's recipe at the images' own size", async () => {
    const { plan } = await trainEncoder(tiny({ recipe: 'paper', size: undefined }));
    expect(plan).toMatchObject({ size: 16, width: 512 });
  });

  it('refuses a checkpoint of other settings or images, or a damaged one, and leaves it as it is', async () => {
    const options = tiny();
    await trainEncoder(options);
    const refuses = async (changes: Partial<TrainOptions>, message: string) => {
      const before = sha256(readFileSync(options.checkpoint));
      await expect(trainEncoder({ ...options, ...changes })).rejects.toThrow(message);
      expect(sha256(readFileSync(options.checkpoint))).toBe(before);
    };
    await refuses({ epochs: 2, fitSeed: 3 }, 'with --epochs 1 --fit-seed 0, not --epochs 2 --fit-seed 3');
    await refuses({ train: patterns('other', 4, 4) }, 'other train images');
    truncateSync(options.checkpoint, 100_000);
    await refuses({}, 'damaged');
    writeFileSync(options.checkpoint, 'my notes');
    await refuses({}, 'not a saved training checkpoint');
  });
});
