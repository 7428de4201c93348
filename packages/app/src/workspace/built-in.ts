import { adaptersPlugin } from '@fewfold/adapters';
import type { Plugin } from '@fewfold/core';
import { gbrffPlugin } from '@fewfold/gbrff';
import { simforestPlugin } from '@fewfold/simforest';

export const BUILT_IN: readonly Plugin[] = [adaptersPlugin, simforestPlugin, gbrffPlugin];
