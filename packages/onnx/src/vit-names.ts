// `add` and `self` offer these tensors as layers, so configurations may hold their names. Each is named for its
// place among the nodes of the graph `fewfold-1`, and keeps that name however the nodes change.
import type { VitConfig } from './vit-config.js';

/** The patches with their positions, [batch, width, h, w]. */
export const PATCH_MAP = 'Add_4';

/** The tokens between a layer's attention and its feed-forward part. */
export function afterAttention(config: VitConfig, layer: number): string {
  const scale = config.model_type === 'dinov2' ? 1 : 0;
  const attention = (config.qkv_bias ? 22 : 19) + scale;
  const feedForward = (config.use_swiglu_ffn ? 10 : 11) + scale;
  return `Add_${10 + layer * (attention + feedForward) + attention}`;
}
