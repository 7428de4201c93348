import { type ScorerType, tunedPairOptions } from '@fewfold/core';
import { gbrffPlugin } from '@fewfold/gbrff';
import { simforestPlugin } from '@fewfold/simforest';

const { simforest, gbrff } = { ...simforestPlugin.scorers, ...gbrffPlugin.scorers };
const tuned = simforest.variants?.tuned;

interface Table {
  readonly encoder: string;
  readonly split: 'val' | 'test';
  readonly rows: readonly [title: string, type: ScorerType, options?: object][];
}

export const TABLES: Readonly<Record<string, Table>> = {
  paper: {
    encoder: 'resnet18',
    split: 'test',
    rows: [
      ['`random-forest`', simforest],
      ['`random-forest`, `float16`', simforest, { precision: 'float16' }],
      ['`extra-trees`', simforest, { classifier: 'extra-trees' }],
      ['`adaboost`', simforest, { classifier: 'adaboost' }],
      ['`mlp`', simforest, { classifier: 'mlp' }],
      ['`mlp`, `concatenation`', simforest, { classifier: 'mlp', features: 'concatenation' }],
      [
        '`ml-random-forest`, 1,000 pairs, 50 trees',
        simforest,
        { classifier: 'ml-random-forest', pairs: 1000, trees: 50 },
      ],
      ['`simforest:tuned`', simforest, tuned],
    ],
  },
  tuning: {
    encoder: 'resnet6',
    split: 'val',
    rows: [
      ["The paper's recipe", simforest],
      ['with `normalize`', simforest, { normalize: true }],
      ['with `normalize`, `maxShot` 10', simforest, { normalize: true, maxShot: 10 }],
      ['`simforest:tuned`', simforest, tuned],
      ['without `normalize`', simforest, { ...tuned, normalize: false }],
      ['with `maxShot` 1', simforest, { ...tuned, maxShot: 1 }],
      ['with `minLeaf` 1', simforest, { ...tuned, minLeaf: 1 }],
      ['with `random-forest`', simforest, { ...tuned, classifier: 'random-forest' }],
      ['with `adaboost`', simforest, { ...tuned, classifier: 'adaboost' }],
      ['with `mlp`', simforest, { ...tuned, classifier: 'mlp' }],
      ['`gbrff`', gbrff],
      ['`gbrff:tuned`', gbrff, tunedPairOptions],
    ],
  },
};
