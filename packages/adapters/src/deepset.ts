// DeepSet, the variant of FEAT (Ye, Hu, Zhan and Sha, 2020) whose set-to-set function combines each prototype with
// the maximum of the others. That difference lies wholly inside the head's graph.
import { feat } from './feat.js';

export const deepset: typeof feat = feat;
