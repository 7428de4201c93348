/**
 * How an encoder is trained. `paper` is the first stage of "SimForest: An Efficient Plug-in to Boost Few-Shot
 * Learning Performance": train an ordinary classifier on the train classes, and keep all but its last layer.
 */
import { conv4, type Network, resnet18 } from './networks.js';

export interface Recipe {
  readonly network: Network;
  /** The default side of the input, from the short side of the dataset's images. */
  size(shortSide: number): number;
  /** The default length of training, from the number of train images. */
  epochs(images: number): number;
  readonly batchSize: number;
  /** `done` is the share of training that is over, in (0, 1). */
  learningRate(done: number): number;
  readonly weightDecay: number;
  /** Makes the logits this multiple of a cosine. The network must end in `unit`. */
  readonly cosineScale?: number;
  /**
   * Warps images slightly, and mirrors half of them. A mirror image counts as a class of its own, which suits
   * any data: a mirrored glyph is a new glyph, and a mirrored fox only splits the label between two twins.
   */
  readonly augment: boolean;
}

/** Sides of the input. Below the least, `conv4` has too little left to pool. */
export const SIZES = { least: 16, most: 256 };

const clamp = (value: number, least: number, most: number) => Math.min(Math.max(value, least), most);

export const RECIPES = {
  small: {
    network: conv4,
    size: () => 32,
    epochs: (images) => clamp(Math.round(384_000 / images), 5, 100),
    batchSize: 64,
    learningRate: (done) => 0.2 * Math.min(done / 0.15, (1 - done) / 0.85),
    weightDecay: 5e-4,
    cosineScale: 12,
    augment: true,
  },
  paper: {
    network: resnet18,
    size: (shortSide) => clamp(shortSide, SIZES.least, 84),
    epochs: () => 100,
    batchSize: 128,
    learningRate: (done) => 0.1 / 10 ** [0.3, 0.6, 0.9].filter((milestone) => done >= milestone).length,
    weightDecay: 1e-4,
    augment: false,
  },
} satisfies Record<string, Recipe>;
