import type { Config } from '../config/config.js';
import type { Recipe } from '../config/scorer-names.js';
import type { Encoder, EncoderChanges, Graph, LentSupport, Reporter, ScorerContext } from '../context.js';
import type { ImageRef, Split, TaskShape } from '../contracts.js';
import type { FittedState } from './fitted-state.js';

/** A hash of everything that determines a thing's results. */
export interface Fingerprinted {
  readonly fingerprint: string;
}

export interface HostedEncoder extends Encoder, Fingerprinted {
  /** A key for each graph and view that an image goes through, whichever of the graph's layers are read. */
  readonly passes: readonly string[];
}

/** All that core needs from the world of files and ONNX. A workspace supplies it, and so does a bundle. */
export interface Resources {
  encoder(name: string, changes: EncoderChanges): Promise<HostedEncoder>;
  graph(path: string): Promise<Graph & Fingerprinted>;
  pixels: ScorerContext['pixels'];
  split(name: 'train' | 'val'): Promise<Split | undefined>;
  /** A hash of the content of a split's images, class by class. */
  splitFingerprint(name: 'train' | 'val'): Promise<string>;
  /** What messages call an image. */
  nameOf(image: ImageRef): string;
}

/** What an ensemble and its members are fitted for, whatever task they then meet. */
export interface PinnedFit extends TaskShape {
  readonly fitSeed?: number;
  /** Of `train` and `val`. */
  readonly maxPerClass?: number;
}

/** What scorers are built from. */
export interface Host {
  readonly config: Config;
  /** Where given, these stand for their names, and the configuration is not consulted. A bundle has them. */
  readonly recipes?: readonly Recipe[];
  /** Picks among checkpoints by shot, and is what everything is fitted on `val` for. */
  readonly task: TaskShape;
  /** Set where the task is an ensemble's own. */
  readonly pinned?: PinnedFit;
  readonly resources: Resources;
  /** Set where the scorers are fitted for one support set. */
  readonly support?: () => Promise<LentSupport & Fingerprinted>;
  readonly fitted: FittedState;
  readonly reporter: Reporter;
  readonly fitSeed: number;
  readonly threads: number;
}
