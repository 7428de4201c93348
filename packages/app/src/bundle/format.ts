// What a bundle holds. Users keep these for good, so this file imports nothing: no inner type can change
// the format by being renamed. A change that an older reader would misread needs a new version and a migration.

export type BundleContents = Format1 | Format2;

export interface Format1 extends StoredScorer {
  readonly classes: readonly { readonly name: string; readonly images: readonly StoredPhoto[] }[];
  /** By encoder fingerprint, a row per support image. One that no longer matches is computed again. */
  readonly embeddings: Readonly<Record<string, StoredMatrix>>;
}

/** It has no photo, so nothing of the support set can be computed again. */
export interface Format2 extends StoredScorer {
  readonly support: {
    /** The images are in this order, class by class. */
    readonly classes: readonly { readonly name: string; readonly size: number }[];
    readonly embeddings: readonly StoredEmbeddings[];
    /** For scorers that take pixels. */
    readonly pixels: readonly StoredPixels[];
    /** The best score of support images, each from a fold that held it out. */
    readonly knownScores?: Float32Array;
    /** Whether the fitted state was learnt from a support set, for want of train classes. */
    readonly isTrainSet: boolean;
  };
}

interface StoredScorer {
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
  /** What running the graphs showed, to open faster. A release that does not know a key runs them again. */
  readonly inspections?: readonly (readonly [key: string, bytes: Uint8Array])[];
  readonly task: { readonly way: number; readonly shot: number; readonly query: number };
  readonly fitSeed: number;
  readonly calibration: StoredCalibration;
}

export interface StoredRecipe {
  readonly name: string;
  readonly type: string;
  readonly role: 'baseline' | 'plugin';
  readonly options: Readonly<Record<string, unknown>>;
  readonly flip: boolean;
  /** In place of `flip`, where there are others. An older reader would ignore them, so the file has version 3. */
  readonly modifiers?: readonly string[];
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

/** A row per support image. It is found by what was asked for: no device, hash or release is part of that. */
export interface StoredEmbeddings {
  readonly of: {
    readonly encoder: string;
    readonly pool: string | null;
    readonly views: readonly string[];
    readonly layers: readonly (readonly [name: string, pool: string | number])[];
  };
  readonly values: StoredMatrix;
}

interface StoredPixels {
  /** The keys of `preprocess` that give the size, resolved. */
  readonly steps: object;
  readonly width: number;
  readonly height: number;
  readonly channels: 1 | 3;
  /** For each support image, 8 bits a value, row by row: grey, or interleaved RGB. */
  readonly images: readonly Uint8Array[];
}

interface StoredPhoto {
  readonly name: string;
  readonly rotation?: 90 | 180 | 270;
  readonly bytes: Uint8Array;
}

interface StoredMatrix {
  readonly rows: number;
  readonly cols: number;
  readonly data: Float32Array;
}
