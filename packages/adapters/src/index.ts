import { definePlugin, type Plugin } from '@fewfold/core/toolkit';
import { centroid } from './centroid.js';
import { deepset } from './deepset.js';
import { episode } from './episode.js';
import { feat } from './feat.js';
import { infopatch } from './infopatch.js';
import { linear } from './linear.js';
import { matchingnet } from './matchingnet.js';
import { protonet } from './protonet.js';
import { relationnet } from './relationnet.js';
import { whitened } from './whitened.js';

export const adaptersPlugin: Plugin = definePlugin({
  name: 'adapters',
  scorers: {
    protonet,
    matchingnet,
    relationnet,
    feat,
    deepset,
    infopatch,
    episode,
    centroid,
    linear,
    whitened,
  },
});
