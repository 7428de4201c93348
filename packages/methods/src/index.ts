import { type BinaryLearner, definePlugin, type Plugin } from '@fewfold/core/toolkit';
import { centroid } from './centroid.js';
import { linear } from './linear.js';
import { selfType } from './self/self.js';
import { alphaTim } from './transductive/alpha-tim.js';
import { bdcspn } from './transductive/bdcspn.js';
import { laplacianShot } from './transductive/laplacianshot.js';
import { ptMap } from './transductive/ptmap.js';
import { softKMeansType } from './transductive/soft-kmeans.js';
import { tim } from './transductive/tim.js';
import { whitened } from './whitened.js';

export { columnsOf, dot, minus, product } from './products.js';
export { blendOf } from './self/blend.js';
export { whitenedHead } from './whitened.js';

/** `learners` are the pair classifiers that may combine the scores of `self`, by name. */
export function methodsPlugin(learners: Readonly<Record<string, BinaryLearner>> = {}): Plugin {
  return definePlugin({
    name: 'methods',
    scorers: {
      self: selfType(learners),
      whitened,
      centroid,
      linear,
      'soft-kmeans': softKMeansType,
      bdcspn,
      laplacianshot: laplacianShot,
      ptmap: ptMap,
      tim,
      'alpha-tim': alphaTim,
    },
  });
}
