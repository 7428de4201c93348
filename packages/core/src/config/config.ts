import type { Preprocess } from './preprocess.js';
import type { View } from './views.js';

/** The contents of adapters.json. Paths are relative to that file. */
export interface Config {
  readonly version: 1;
  readonly plugins?: readonly string[];
  readonly data?: DataSource;
  readonly encoders?: Readonly<Record<string, EncoderConfig>>;
  readonly scorers?: Readonly<Record<string, ScorerConfig>>;
  /** The scorer that `evaluate`, `predict` and `bundle` use when none is named. `compare --save-as` sets it. */
  readonly default?: string;
}

/** A dataset, or one per split. */
export type DataSource = string | { readonly train?: string; readonly val?: string; readonly test?: string };

export interface EncoderConfig {
  /** An ONNX file, `hf:OWNER/REPO/FILE.onnx`, or `hf:OWNER/REPO` for a DINOv2 or ViT, with `:int8` after it for 8-bit weights. */
  readonly path: string;
  /** The commit, tag or branch of an `hf:` path. */
  readonly revision?: string;
  readonly preprocess?: Preprocess;
  readonly input?: string;
  /** An output of the graph, or any tensor inside it. */
  readonly output?: string;
  readonly batchStatistics?: boolean;
  /** `cls` keeps the first token of [T, D]. `mean` averages tokens, or the positions of a [C, h, w] map. */
  readonly pool?: 'cls' | 'mean' | 'flatten';
  /** Averages each embedding with that of the mirror image. */
  readonly flip?: boolean;
  /** Averages the embeddings of these views of each image. */
  readonly views?: readonly View[];
  readonly probe?: string;
}

export interface ScorerConfig {
  readonly type: string;
  /** Overrides the role of the type. */
  readonly role?: 'baseline' | 'plugin';
  /** Inputs and the original model's outputs, for `check`. */
  readonly probe?: string;
  /** Options that replace the others at a given shot, for models with one checkpoint per shot. */
  readonly byShot?: Readonly<Record<string, Readonly<Record<string, unknown>>>>;
  readonly [option: string]: unknown;
}

/** The type's own options: the entry without the keys that the host reads. */
export function optionsOf(config: ScorerConfig, shot?: number | string): Record<string, unknown> {
  const { type: _type, role: _role, probe: _probe, byShot, ...options } = config;
  return { ...options, ...(shot === undefined ? {} : byShot?.[shot]) };
}

/** A record's own value, so that a name such as "constructor" is unknown like any other. */
export function entryOf<T>(record: Readonly<Record<string, T>> | undefined, name: string): T | undefined {
  return record && Object.hasOwn(record, name) ? record[name] : undefined;
}
