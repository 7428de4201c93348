// What a bundle of format 1 holds. Users keep these for good, so this file imports nothing: no inner type can change
// the format by being renamed. A change that an older reader would misread needs a new version and a migration.

export interface BundleContents {
  /** The release that made it. */
  readonly madeBy: string;
  /** The scorer first, then those that it uses, with every option spelt out. */
  readonly recipes: readonly StoredRecipe[];
  /** Entries as adapters.json of version 1 has them. */
  readonly encoders?: Readonly<Record<string, { readonly path: string }>>;
  /** Third-party plug-ins, which the caller must pass. */
  readonly plugins: readonly { readonly name: string; readonly version?: string }[];
  readonly models: readonly StoredModel[];
  readonly fitted: readonly (readonly [label: string, bytes: Uint8Array])[];
  readonly task: { readonly way: number; readonly shot: number; readonly query: number };
  readonly fitSeed: number;
  readonly calibration: StoredCalibration;
  /** The best score of support images, each from a fold that held it out. The first release wrote none. */
  readonly knownScores?: Float32Array;
  readonly classes: readonly { readonly name: string; readonly images: readonly StoredImage[] }[];
  /** By encoder fingerprint, a row per support image. One that no longer matches is computed again. */
  readonly embeddings: Readonly<Record<string, StoredMatrix>>;
}

export interface StoredRecipe {
  readonly name: string;
  readonly type: string;
  readonly role: 'baseline' | 'plugin';
  readonly options: Readonly<Record<string, unknown>>;
  readonly flip: boolean;
}

interface StoredModel {
  /** As the configuration named it. */
  readonly path: string;
  readonly revision?: string;
  readonly graph: Uint8Array;
  readonly weights: readonly { readonly path: string; readonly data: Uint8Array }[];
}

interface StoredCalibration {
  readonly source: 'val' | 'support' | 'none';
  readonly scale?: number;
  readonly threshold?: {
    readonly on: 'probability' | 'score';
    readonly value: number;
    readonly keep?: number;
  };
}

interface StoredImage {
  readonly name: string;
  readonly rotation?: 90 | 180 | 270;
  readonly bytes: Uint8Array;
}

interface StoredMatrix {
  readonly rows: number;
  readonly cols: number;
  readonly data: Float32Array;
}
