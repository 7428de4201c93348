import { definePlugin, type Plugin } from '@fewfold/core/toolkit';
import { alphaTim } from './alpha-tim.js';
import { bdcspn } from './bdcspn.js';
import { laplacianShot } from './laplacianshot.js';
import { ptMap } from './ptmap.js';
import { softKMeans } from './soft-kmeans.js';
import { tim } from './tim.js';

export const transductivePlugin: Plugin = definePlugin({
  name: 'transductive',
  scorers: {
    'soft-kmeans': softKMeans,
    bdcspn,
    laplacianshot: laplacianShot,
    ptmap: ptMap,
    tim,
    'alpha-tim': alphaTim,
  },
});
