import { adaptersPlugin } from '@fewfold/adapters';
import { selfType } from '@fewfold/adapters/self';
import { transductivePlugin } from '@fewfold/adapters/transductive';
import type { Plugin } from '@fewfold/core';
import { gbrffLearner, gbrffPlugin } from '@fewfold/gbrff';
import { extraTrees, simforestPlugin } from '@fewfold/simforest';

const self = selfType({
  simforest: extraTrees({ trees: 100, maxFeatures: 3, minLeaf: 40 }),
  gbrff: gbrffLearner({ rounds: 50 }),
});

export const BUILT_IN: readonly Plugin[] = [
  adaptersPlugin,
  simforestPlugin,
  gbrffPlugin,
  transductivePlugin,
  { name: 'self', scorers: { self } },
];
