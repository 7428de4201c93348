import { definePlugin, type Plugin } from '@fewfold/core/toolkit';
import { deepset } from './deepset.js';
import { episode } from './episode.js';
import { feat } from './feat.js';
import { infopatch } from './infopatch.js';
import { matchingnet } from './matchingnet.js';
import { protonet } from './protonet.js';
import { relationnet } from './relationnet.js';

export const adaptersPlugin: Plugin = definePlugin({
  name: 'adapters',
  scorers: { protonet, matchingnet, relationnet, feat, deepset, infopatch, episode },
});
