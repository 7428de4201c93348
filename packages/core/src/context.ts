import type { Preprocess } from './config/preprocess.js';
import type { ImageRef, ScoringModel, Split } from './contracts.js';
import type { Episode } from './episodes/episodes.js';
import type { Encoder, EncoderChanges, Graph, Tensor, TensorInfo } from './models.js';
import type { Random } from './numeric/random.js';

export type * from './models.js';

/** What the host lends a scorer. Built-in scorers get nothing more than this. */
export interface ScorerContext extends Reporter {
  /** How many threads the user allows. No result may depend on it. */
  readonly threads: number;
  /** An entry of `encoders` in adapters.json. */
  encoder(name: string, changes?: EncoderChanges): Promise<Encoder>;
  /** Any ONNX file, by a path relative to adapters.json. */
  graph(path: string): Promise<Graph>;
  /** Preprocessed images, [images, channels, height, width]. `input` is the graph input that they are meant for. */
  pixels(images: readonly ImageRef[], preprocess: Preprocess, input?: TensorInfo): Promise<Tensor>;
  /** Classes to learn from, where the dataset has them. Read them inside `fitted`: a bundle has no dataset. */
  split(name: 'train' | 'val'): Promise<Split | undefined>;
  /** Episodes of the task's shape from `val`, where it can give any. Read them inside `fitted` too. */
  validation(): Promise<readonly Episode[] | undefined>;
  /**
   * The one support set that the scorer is being fitted for, with folds of it that keep groups together. The commands
   * that make a classifier lend it where there is no dataset. Read it inside `fitted` too.
   */
  support?(): Promise<LentSupport | undefined>;
  /** Another entry of `scorers` in adapters.json. */
  scorer(name: string): Promise<ScoringModel>;
  /** A stream that follows from the fit seed and the purpose alone. */
  random(purpose: string): Random;
  /**
   * The bytes that `fit` returns, from the cache or a bundle where they are stored. The host fits again when
   * the options, the fit seed, or an encoder, graph or split that this scorer used has changed. Put a version
   * in `key`, and raise it when the meaning of the bytes changes.
   */
  fitted(key: string, fit: () => Promise<Uint8Array>): Promise<Uint8Array>;
}

export interface LentSupport {
  /** Class by class. */
  readonly images: Episode['support'];
  readonly folds: readonly Episode[];
}

/** Where slow work and doubts are reported. */
export interface Reporter {
  progress(label: string, total: number): Progress;
  warn(message: string): void;
}

export interface Progress {
  advance(steps: number): void;
  /** Call it in a `finally`. */
  finish(): void;
}

export const silentReporter: Reporter = {
  progress: () => ({ advance() {}, finish() {} }),
  warn() {},
};
