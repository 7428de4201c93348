import { adaptersPlugin } from '@fewfold/adapters';
import type { Plugin } from '@fewfold/core';
import { gbrffLearner, gbrffPlugin } from '@fewfold/gbrff';
import { methodsPlugin } from '@fewfold/methods';
import { calibratedFusion } from '@fewfold/select';
import { extraTrees, simforestPlugin } from '@fewfold/simforest';

export const BUILT_IN: readonly Plugin[] = [
  { name: 'select', fusions: { calibrated: calibratedFusion } },
  adaptersPlugin,
  methodsPlugin({
    simforest: extraTrees({ trees: 100, maxFeatures: 3, minLeaf: 40 }),
    gbrff: gbrffLearner({ rounds: 50 }),
  }),
  simforestPlugin,
  gbrffPlugin,
];
