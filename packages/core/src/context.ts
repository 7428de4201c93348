import type { Preprocess } from './config/preprocess.js';
import type { View } from './config/views.js';
import type { ImageRef, ScoringModel, Split } from './contracts.js';
import type { Episode } from './episodes/episodes.js';
import type { Matrix, Vector } from './numeric/matrix.js';
import type { Random } from './numeric/random.js';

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

/** What a scorer may ask of an encoder beyond its entry in adapters.json. */
export interface EncoderChanges {
  /** Averages a map over its positions, before it is stored. An entry's own `pool` comes first. */
  readonly pool?: 'mean';
  /** Averages each embedding with that of the mirror image. */
  readonly flip?: boolean;
  /** The views to average, in place of the entry's own `views` and `flip`. */
  readonly views?: readonly View[];
  /** Inner layers to append to each embedding, in this order. One pass gives them all. */
  readonly layers?: readonly LayerReading[];
}

/** A tensor inside an encoder's graph, at the end of a stage. */
export interface Layer {
  readonly name: string;
  readonly kind: 'map' | 'tokens' | 'vector';
  /** For one image. */
  readonly shape: readonly number[];
  /** The values at each position, or in each token. */
  readonly channels: number;
}

/** `mean` and `cls` give a layer's `channels` values. A number n averages a map over a grid of n by n cells. */
export interface LayerReading {
  readonly name: string;
  readonly pool: 'mean' | 'cls' | number;
}

export interface Encoder {
  readonly name: string;
  /** The shape of one embedding: [D] for a vector, [C, h, w] for a map. */
  readonly shape: readonly number[];
  /** The length of one embedding, flattened. */
  readonly width: number;
  /** Whether an embedding depends on its batch. Each call is then one batch, and nothing is cached. */
  readonly batchStatistics: boolean;
  /** One flattened row per image. The matrix is the caller's own. */
  embed(images: readonly ImageRef[]): Promise<Matrix>;
  /** `embed` without the copy. Other scorers share these vectors, so never write to them. */
  borrow(images: readonly ImageRef[]): Promise<Vector[]>;
  /** The layers on offer, first to last. */
  layers?(): Promise<readonly Layer[]>;
}

/** Values are float32 whatever the graph's element type; the host converts them. */
export interface Tensor {
  readonly shape: readonly number[];
  readonly data: Float32Array;
}

export interface TensorInfo {
  readonly name: string;
  /** The ONNX element type, such as `float32` or `uint8`. */
  readonly type: string;
  /** `null` marks a dynamic axis. */
  readonly shape: readonly (number | null)[];
}

export interface Graph {
  readonly inputs: readonly TensorInfo[];
  readonly outputs: readonly TensorInfo[];
  run(inputs: Readonly<Record<string, Tensor>>): Promise<Record<string, Tensor>>;
}
