// Images, encoders and graphs, as scorers see them.
import type { View } from './config/views.js';
import type { Matrix, Vector } from './numeric/matrix.js';

/** An image: a file, a zip entry or bytes in memory. It shows no path, so that a label cannot leak through it. */
export interface ImageRef {
  /** Tells images apart. It says nothing of class or listing order. */
  readonly id: number;
}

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
  /** The height and width of a map, or of the patches that follow a transformer's class token. */
  readonly grid?: readonly [number, number];
  /** Which block or stage ends here, and how many there are: [9, 12]. A transformer's patch embedding is 0. */
  readonly depth?: readonly [number, number];
}

/**
 * `cls` is the first token, `mean` and `spread` are each channel's mean and standard deviation, and `middle` is its
 * mean over the central half of each side. Each gives `channels` values. `layout` gives the means of the four quarters
 * of that middle, and a number n those of n by n cells of the whole grid.
 */
export interface LayerReading {
  readonly name: string;
  readonly pool: 'mean' | 'cls' | 'spread' | 'middle' | 'layout' | number;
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
