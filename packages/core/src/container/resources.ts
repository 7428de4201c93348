import type { Encoder, EncoderChanges, Graph, ScorerContext } from '../context.js';
import type { ImageRef, Split } from '../contracts.js';

/** A hash of everything that determines a thing's results. */
export interface Fingerprinted {
  readonly fingerprint: string;
}

export interface HostedEncoder extends Encoder, Fingerprinted {
  /** A key for each graph and view that an image goes through, whichever of the graph's layers are read. */
  readonly passes: readonly string[];
}

/** Bytes by key. A store may forget, and answers a damaged entry as a missing one. */
export interface ByteStore {
  get(key: string): Uint8Array | undefined;
  set(key: string, bytes: Uint8Array): void;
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
