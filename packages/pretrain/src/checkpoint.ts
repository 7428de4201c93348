import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { fileFault, InputError, pack, unpack, writeAtomically } from '@fewfold/core';
import type { ImageSet } from './images.js';

/** A recipe that changes but keeps its network needs a new version: its checkpoints would go on as another recipe. */
const FORMAT = { name: 'training checkpoint', version: 1 };

export interface Settings {
  readonly recipe: string;
  readonly size: number;
  readonly epochs: number;
  readonly fitSeed: number;
}

const FLAGS = { recipe: '--recipe', size: '--size', epochs: '--epochs', fitSeed: '--fit-seed' };

export interface Accuracy {
  readonly way: number;
  readonly accuracy: number;
  readonly ci95: number;
}

export interface Epoch {
  /** From 1. */
  readonly epoch: number;
  /** The mean cross-entropy of its batches. */
  readonly loss: number;
  /** One-shot, on `val` classes. Null where there are too few. */
  readonly validation: Accuracy | null;
}

export interface Checkpoint {
  readonly settings: Settings;
  /** `digestOf` the train images. */
  readonly data: string;
  /** The loss of each step that is done. */
  readonly losses: Float32Array;
  readonly history: readonly Epoch[];
  readonly state: readonly Float32Array[];
}

export function digestOf({ pixels, labels }: ImageSet): string {
  const hash = createHash('sha256').update(labels.join());
  for (const image of pixels) hash.update(image);
  return hash.digest('hex');
}

export function writeCheckpoint(path: string, checkpoint: Checkpoint): void {
  writeAtomically(path, pack(FORMAT, checkpoint));
}

/** The checkpoint at `path`, if there is one. Any other file, or one from other settings, is refused. */
export function readCheckpoint(path: string, settings: Settings): Checkpoint | undefined {
  if (!existsSync(path)) return undefined;
  let checkpoint: Checkpoint;
  try {
    checkpoint = unpack(FORMAT, readFileSync(path));
  } catch (error) {
    throw cannotResume(path, fileFault(error).replace(/\.$/, ''));
  }
  const changed = (Object.keys(FLAGS) as (keyof Settings)[]).filter(
    (key) => checkpoint.settings[key] !== settings[key],
  );
  if (changed.length === 0) return checkpoint;
  const flagsOf = (values: Settings) => changed.map((key) => `${FLAGS[key]} ${values[key]}`).join(' ');
  throw cannotResume(path, `it was made with ${flagsOf(checkpoint.settings)}, not ${flagsOf(settings)}`);
}

export function cannotResume(path: string, reason: string): InputError {
  return new InputError(
    `cannot resume from ${path}: ${reason}. To start afresh, delete it or choose another --out.`,
  );
}
