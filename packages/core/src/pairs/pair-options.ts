export interface PairOptions {
  readonly encoder: string;
  readonly pairs: number;
  readonly features?: 'differences' | 'concatenation' | 'summary';
  readonly normalize?: boolean;
  readonly maxShot?: number;
  readonly precision?: 'float32' | 'float16';
}

/** The JSON Schema properties of `PairOptions`. The defaults are the SimForest paper's recipe. */
export const pairOptions = {
  encoder: { type: 'string', description: 'An entry of "encoders".' },
  pairs: {
    type: 'integer',
    minimum: 2,
    maximum: 2_000_000,
    default: 12800,
    description: 'Training pairs, half of them same-class.',
  },
  features: {
    enum: ['differences', 'concatenation', 'summary'],
    default: 'differences',
    description:
      'What the classifier sees of a pair: |a - b|, a and b side by side, or a few measures of how alike ' +
      'they are, directly and by way of the train classes.',
  },
  normalize: {
    type: 'boolean',
    default: false,
    description: 'Centre each embedding on the train mean, and scale it to unit length.',
  },
  maxShot: {
    type: 'integer',
    minimum: 1,
    default: 1,
    description: 'A training pair is one image and the mean of up to this many others.',
  },
  precision: {
    enum: ['float32', 'float16'],
    default: 'float32',
    description: 'What the features of the training pairs are rounded to.',
  },
};

/** The options that did best on validation classes, for any classifier. */
export const tunedPairOptions = {
  features: 'summary',
  normalize: true,
  maxShot: 10,
} as const satisfies Partial<PairOptions>;
