// The vision transformer (Dosovitskiy et al., 2021) and DINOv2 (Oquab et al., 2023) as an ONNX graph, from weights
// that are named as in transformers. DINOv2 adds a learnt scale to each branch, and takes images of any size.
import { InputError, type Matrix, matrix } from '@fewfold/core';
import { Composer } from './composer.js';
import { readSafetensors } from './safetensors.js';
import type { VitConfig } from './vit-config.js';
import { integerProductsOf } from './vit-int8.js';

/** What each model calls the parts of a layer. */
const PARTS = {
  dinov2: { before: 'norm1', after: 'norm2', up: 'mlp.fc1', down: 'mlp.fc2' },
  vit: {
    before: 'layernorm_before',
    after: 'layernorm_after',
    up: 'intermediate.dense',
    down: 'output.dense',
  },
};

interface Dense {
  readonly hasBias?: boolean;
  /** A factor for each output. It goes into the weights, so that no run of the graph has to apply it. */
  readonly scale?: Float32Array;
}

/**
 * The input is `pixel_values`. The output is `last_hidden_state`, [batch, tokens, width] with the class token first.
 * Inside, `hidden_states.K` holds the tokens after K layers. Configurations rely on all these names.
 * With `int8`, the dense layers multiply 8-bit integers, which is faster and less exact.
 */
export function buildVit(config: VitConfig, safetensors: Uint8Array, { int8 = false } = {}): Uint8Array {
  const { model_type: type, hidden_size: width, image_size: size, patch_size: patch } = config;
  const { num_attention_heads: heads, qkv_bias: hasBias, use_swiglu_ffn: isGated } = config;
  const { before, after, up, down } = PARTS[type];
  // A checkpoint with a classifier on top keeps the encoder under the model's type.
  const tensor = readSafetensors(safetensors, `${type}.`);
  const graph = new Composer(17);
  const { add: node, constant } = graph;
  const reshape = (input: string, shape: number[]) => node('Reshape', [input, shape]);
  const weightAndBias = (at: string) => [tensor(`${at}.weight`), tensor(`${at}.bias`)];

  function embed(pixels: string): string {
    const projection = weightAndBias('embeddings.patch_embeddings.projection');
    const patches = node('Conv', [pixels, ...projection], { strides: [patch, patch] }); // [batch, width, h, w]

    const { data: positions } = tensor('embeddings.position_embeddings'); // [1, 1 + side², width]
    const side = Math.floor(size / patch);
    if (positions.length !== (1 + side * side) * width)
      throw new InputError('its position embeddings do not fit the sizes in its config.json.');
    const trained = constant({ shape: [side, side * width], data: positions.subarray(width) });
    const rows = node('MatMul', [interpolation(side, patches, 2), trained]); // [h, side × width]
    const columns = interpolation(side, patches, 3);
    const grid = node('MatMul', [columns, reshape(rows, [0, side, width])]); // [h, w, width]
    const channelsFirst = node('Transpose', [grid], { perm: [2, 0, 1] });
    const placed = node('Add', [patches, channelsFirst], {}, [PATCH_MAP]);
    const tokens = node('Transpose', [reshape(placed, [0, width, -1])], { perm: [0, 2, 1] });

    const first = tensor('embeddings.cls_token').data.map((value, i) => value + positions[i]);
    const batch = node('Shape', [pixels], { end: 1 });
    const shape = node('Concat', [batch, [1, width]], { axis: 0 });
    const classToken = node('Expand', [{ shape: [1, 1, width], data: first }, shape]);
    return node('Concat', [classToken, tokens], { axis: 1 }, ['hidden_states.0']);
  }

  /**
   * [size, side]: bicubic interpolation from `side` positions to the size of an axis of `patches`. It is linear, so
   * resizing an identity matrix gives it. Resizing the positions themselves would take a sixth of each run.
   */
  function interpolation(side: number, patches: string, axis: number): string {
    const identity = matrix(side, side, (row, col) => Number(row === col));
    const length = node('Shape', [patches], { start: axis, end: axis + 1 });
    const sizes = node('Concat', [length, [side]], { axis: 0 });
    // ONNX's defaults for "cubic" are PyTorch's bicubic interpolation.
    return node('Resize', [identity, '', '', sizes], { mode: 'cubic' });
  }

  function layer(tokens: string, index: number): string {
    const at = `encoder.layer.${index}`;
    const scale = (which: number) =>
      type === 'vit' ? undefined : tensor(`${at}.layer_scale${which}.lambda1`).data;
    const attended = attention(norm(tokens, `${at}.${before}`), `${at}.attention`, scale(1));
    const mixed = node('Add', [tokens, attended], {}, [afterAttention(config, index)]);
    const fed = (isGated ? swiglu : perceptron)(norm(mixed, `${at}.${after}`), at, scale(2));
    return node('Add', [mixed, fed], {}, [`hidden_states.${index + 1}`]);
  }

  function attention(tokens: string, at: string, scale?: Float32Array): string {
    const project = denseOn(tokens);
    const byHead = (projected: string, perm: number[]) =>
      node('Transpose', [reshape(projected, [0, 0, heads, -1])], { perm });
    const temperature = new Float32Array(width).fill(Math.sqrt(heads / width));
    const query = byHead(project(`${at}.attention.query`, { hasBias, scale: temperature }), [0, 2, 1, 3]);
    // The key's bias adds the same to all the logits of a query, and softmax does not see that.
    const key = byHead(project(`${at}.attention.key`, { hasBias: false }), [0, 2, 3, 1]);
    const shares = node('Softmax', [node('MatMul', [query, key])]); // [batch, heads, tokens, tokens]
    const value = byHead(project(`${at}.attention.value`, { hasBias }), [0, 2, 1, 3]);
    const byToken = node('Transpose', [node('MatMul', [shares, value])], { perm: [0, 2, 1, 3] });
    return denseOn(reshape(byToken, [0, 0, width]))(`${at}.output.dense`, { scale });
  }

  function perceptron(tokens: string, at: string, scale?: Float32Array): string {
    const wide = denseOn(tokens)(`${at}.${up}`);
    // GELU, in the very steps that ONNX Runtime knows and fuses.
    const erf = node('Erf', [node('Div', [wide, Math.SQRT2])]);
    const doubled = node('Mul', [wide, node('Add', [erf, 1])]);
    const active = node('Mul', [doubled, 0.5]);
    return denseOn(active, { afterGelu: true })(`${at}.${down}`, { scale });
  }

  function swiglu(tokens: string, at: string, scale?: Float32Array): string {
    const [gate, value] = [`${at}.gate`, `${at}.value`];
    node('Split', [denseOn(tokens)(`${at}.mlp.weights_in`)], { axis: -1 }, [gate, value]);
    const active = node('Mul', [node('Mul', [gate, node('Sigmoid', [gate])]), value]);
    return denseOn(active)(`${at}.mlp.weights_out`, { scale });
  }

  /** Applies dense layers to one input, which they share the rounding of. */
  function denseOn(input: string, { afterGelu = false } = {}) {
    const multiply = int8
      ? integerProductsOf(graph, input, afterGelu)
      : (weight: Matrix) => node('MatMul', [input, weight]);
    return (at: string, { hasBias = true, scale }: Dense = {}) => {
      const { shape, data } = tensor(`${at}.weight`);
      const [outputs, inputs] = shape;
      const scaled = (value: number, output: number) => value * (scale?.[output] ?? 1);
      const weight = matrix(inputs, outputs, (i, o) => scaled(data[o * inputs + i], o));
      if (!hasBias) return multiply(weight);
      return node('Add', [multiply(weight), tensor(`${at}.bias`).data.map(scaled)]);
    };
  }

  function norm(tokens: string, at: string, names?: string[]): string {
    const epsilon = { float: config.layer_norm_eps };
    return node('LayerNormalization', [tokens, ...weightAndBias(at)], { epsilon }, names);
  }

  let tokens = embed('pixel_values');
  for (let index = 0; index < config.num_hidden_layers; index++) tokens = layer(tokens, index);
  const output = norm(tokens, 'layernorm', ['last_hidden_state']);
  const sides = type === 'vit' ? [size, size] : ['height', 'width'];
  return graph.finish(
    [{ name: 'pixel_values', shape: ['batch', config.num_channels, ...sides] }],
    [{ name: output, shape: ['batch', 'tokens', width] }],
  );
}

// `add` and `self` offer the tensors below as layers, so configurations may hold their names. Each is named for its
// place among the nodes of the graph `fewfold-1`, and keeps that name however the nodes change.

/** The patches with their positions, [batch, width, h, w]. */
const PATCH_MAP = 'Add_4';

/** The tokens between a layer's attention and its feed-forward part. */
function afterAttention(config: VitConfig, layer: number): string {
  const scale = config.model_type === 'dinov2' ? 1 : 0;
  const attention = (config.qkv_bias ? 22 : 19) + scale;
  const feedForward = (config.use_swiglu_ffn ? 10 : 11) + scale;
  return `Add_${10 + layer * (attention + feedForward) + attention}`;
}
