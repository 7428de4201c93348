// The vision transformer (Dosovitskiy et al., 2021) and DINOv2 (Oquab et al., 2023) as an ONNX graph, from weights
// that are named as in transformers. DINOv2 adds a learnt scale to each branch, and takes images of any size.
import { InputError, type Tensor } from '@fewfold/core';
import { buildModel, type OnnxNode, type OnnxTensor } from './build.js';
import { readSafetensors } from './safetensors.js';
import type { VitConfig } from './vit-config.js';
import { afterAttention, PATCH_MAP } from './vit-names.js';
import { type Dense, quantised, scaled, transposed } from './vit-weights.js';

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

/** How a token is rounded to bytes: the byte that means 0, and the least value that the byte 255 may mean. */
const ROUNDINGS = {
  signed: { zero: 128, leastRange: 1e-12 },
  // GELU gives nothing under −0.17, so most of the bytes can go to positive values.
  afterGelu: { zero: 24, leastRange: (0.17 * (255 - 24)) / 24 },
};
type Rounding = keyof typeof ROUNDINGS;

/**
 * The input is `pixel_values`. The output is `last_hidden_state`, [batch, tokens, width] with the class token first.
 * Inside, `hidden_states.K` holds the tokens after K layers. Configurations rely on all these names.
 * With `int8`, the dense layers multiply 8-bit integers, which is faster and less exact.
 */
export function buildVit(config: VitConfig, safetensors: Uint8Array, { int8 = false } = {}): Uint8Array {
  const { model_type: type, hidden_size: width } = config;
  const read = readSafetensors(safetensors);
  // A checkpoint with a classifier on top keeps the encoder under the model's type.
  const graph = new VitGraph(config, int8, (name) => read(name) ?? read(`${type}.${name}`));
  let tokens = graph.embed('pixel_values');
  for (let layer = 0; layer < config.num_hidden_layers; layer++) tokens = graph.layer(tokens, layer);
  graph.norm(tokens, 'layernorm', 'last_hidden_state');
  const [height, across] = type === 'vit' ? [config.image_size, config.image_size] : ['height', 'width'];
  return buildModel({
    inputs: [{ name: 'pixel_values', shape: ['batch', config.num_channels, height, across] }],
    outputs: [{ name: 'last_hidden_state', shape: ['batch', 'tokens', width] }],
    nodes: graph.nodes,
    initializers: graph.initializers,
  });
}

/** Each method adds nodes, and returns the name of their result. */
class VitGraph {
  readonly nodes: OnnxNode[] = [];
  readonly initializers: OnnxTensor[] = [];

  constructor(
    private readonly config: VitConfig,
    private readonly int8: boolean,
    private readonly find: (name: string) => Tensor | undefined,
  ) {}

  embed(pixels: string): string {
    const { patch_size: patch, hidden_size: width, image_size: size } = this.config;
    const projection = ['weight', 'bias'].map((part) =>
      this.#weight(`embeddings.patch_embeddings.projection.${part}`),
    );
    const patches = this.#node('Conv', [pixels, ...projection], { strides: [patch, patch] }); // [batch, width, h, w]

    const { data: positions } = this.#tensor('embeddings.position_embeddings'); // [1, 1 + side², width]
    const side = Math.floor(size / patch);
    if (positions.length !== (1 + side * side) * width)
      throw new InputError('its position embeddings do not fit the sizes in its config.json.');
    const trained = this.#constant([side, side * width], positions.subarray(width));
    const rows = this.#node('MatMul', [this.#interpolation(side, patches, 2), trained]); // [h, side × width]
    const columns = this.#interpolation(side, patches, 3);
    const grid = this.#node('MatMul', [columns, this.#reshape(rows, [0, side, width])]); // [h, w, width]
    const channelsFirst = this.#node('Transpose', [grid], { perm: [2, 0, 1] });
    const placed = this.#node('Add', [patches, channelsFirst], {}, PATCH_MAP);
    const tokens = this.#node('Transpose', [this.#reshape(placed, [0, width, -1])], { perm: [0, 2, 1] });

    const first = this.#tensor('embeddings.cls_token').data.map((value, i) => value + positions[i]);
    const batch = this.#node('Shape', [pixels], { end: 1 });
    const shape = this.#node('Concat', [batch, this.#integers([1, width])], { axis: 0 });
    const classToken = this.#node('Expand', [this.#constant([1, 1, width], first), shape]);
    return this.#node('Concat', [classToken, tokens], { axis: 1 }, 'hidden_states.0');
  }

  layer(tokens: string, index: number): string {
    const { model_type: type } = this.config;
    const at = `encoder.layer.${index}`;
    const scale = (which: number) =>
      type === 'vit' ? undefined : this.#tensor(`${at}.layer_scale${which}.lambda1`).data;
    const normalised = this.norm(tokens, `${at}.${PARTS[type].before}`);
    const attention = this.#attention(normalised, `${at}.attention`, scale(1));
    const mixed = this.#node('Add', [tokens, attention], {}, afterAttention(this.config, index));
    const fed = this.#feedForward(this.norm(mixed, `${at}.${PARTS[type].after}`), at, scale(2));
    return this.#node('Add', [mixed, fed], {}, `hidden_states.${index + 1}`);
  }

  norm(tokens: string, at: string, name?: string): string {
    const inputs = [tokens, this.#weight(`${at}.weight`), this.#weight(`${at}.bias`)];
    return this.#node('LayerNormalization', inputs, { epsilon: { float: this.config.layer_norm_eps } }, name);
  }

  #node(
    op: string,
    inputs: string[],
    attributes: OnnxNode['attributes'] = {},
    name = `${op}.${this.nodes.length}`,
  ): string {
    this.nodes.push({ op, inputs, outputs: [name], attributes });
    return name;
  }

  #integers(values: readonly number[]): string {
    return this.#constant([values.length], BigInt64Array.from(values, BigInt));
  }

  /**
   * [size, side]: bicubic interpolation from `side` positions to the size of an axis of `patches`. It is linear, so
   * resizing an identity matrix gives it. Resizing the positions themselves would take a sixth of each run.
   */
  #interpolation(side: number, patches: string, axis: number): string {
    const identity = new Float32Array(side * side).map((_, i) => Number(i % (side + 1) === 0));
    const size = this.#node('Shape', [patches], { start: axis, end: axis + 1 });
    const sizes = this.#node('Concat', [size, this.#integers([side])], { axis: 0 });
    // ONNX's defaults for "cubic" are PyTorch's bicubic interpolation.
    return this.#node('Resize', [this.#constant([side, side], identity), '', '', sizes], { mode: 'cubic' });
  }

  #attention(tokens: string, at: string, scale?: Float32Array): string {
    const { hidden_size: width, num_attention_heads: heads, qkv_bias: hasBias } = this.config;
    const project = this.#denseOn(tokens);
    const byHead = (dense: Dense, perm: number[]): string =>
      this.#node('Transpose', [this.#reshape(project(dense), [0, 0, heads, -1])], { perm });
    const query = this.#weights(`${at}.attention.query`, hasBias);
    // The key's bias adds the same to all the logits of a query, and softmax does not see that.
    const key = this.#weights(`${at}.attention.key`, false);
    const value = this.#weights(`${at}.attention.value`, hasBias);
    const temperature = new Float32Array(width).fill(Math.sqrt(heads / width));
    const logits = this.#node('MatMul', [
      byHead(scaled(query, temperature), [0, 2, 1, 3]),
      byHead(key, [0, 2, 3, 1]),
    ]); // [batch, heads, tokens, tokens]
    const values = this.#node('MatMul', [this.#node('Softmax', [logits]), byHead(value, [0, 2, 1, 3])]);
    const joined = this.#reshape(this.#node('Transpose', [values], { perm: [0, 2, 1, 3] }), [0, 0, width]);
    return this.#denseOn(joined)(scaled(this.#weights(`${at}.output.dense`), scale));
  }

  #feedForward(tokens: string, at: string, scale?: Float32Array): string {
    const { model_type: type, use_swiglu_ffn: isGated } = this.config;
    const { up, down } = isGated ? { up: 'mlp.weights_in', down: 'mlp.weights_out' } : PARTS[type];
    const wide = this.#denseOn(tokens)(this.#weights(`${at}.${up}`));
    const active = isGated ? this.#swiglu(wide, at) : this.#gelu(wide);
    const narrow = this.#denseOn(active, isGated ? 'signed' : 'afterGelu');
    return narrow(scaled(this.#weights(`${at}.${down}`), scale));
  }

  #swiglu(both: string, at: string): string {
    const [gate, value] = [`${at}.gate`, `${at}.value`];
    this.nodes.push({ op: 'Split', inputs: [both], outputs: [gate, value], attributes: { axis: -1 } });
    return this.#node('Mul', [this.#node('Mul', [gate, this.#node('Sigmoid', [gate])]), value]);
  }

  /** In the very steps that ONNX Runtime knows and fuses. */
  #gelu(input: string): string {
    const erf = this.#node('Erf', [this.#node('Div', [input, this.#scalar(Math.SQRT2)])]);
    const doubled = this.#node('Mul', [input, this.#node('Add', [erf, this.#scalar(1)])]);
    return this.#node('Mul', [doubled, this.#scalar(0.5)]);
  }

  /** Applies dense layers to one input, which they share the rounding of. */
  #denseOn(input: string, rounding: Rounding = 'signed'): (dense: Dense) => string {
    const multiply = this.int8
      ? this.#integerProductsOf(input, rounding)
      : ({ shape, data }: Tensor) => this.#node('MatMul', [input, this.#constant(shape, data)]);
    return ({ weight, bias }) =>
      bias ? this.#node('Add', [multiply(weight), this.#constant([bias.length], bias)]) : multiply(weight);
  }

  /** Each token is rounded on a scale of its own, so an image's result owes nothing to the rest of its batch. */
  #integerProductsOf(input: string, rounding: Rounding): (weight: Tensor) => string {
    const { zero, leastRange } = ROUNDINGS[rounding];
    const sizes = rounding === 'signed' ? this.#node('Abs', [input]) : input;
    const largest = this.#node('ReduceMax', [sizes], { axes: [-1] }); // [batch, tokens, 1]
    const range = this.#node('Max', [largest, this.#scalar(leastRange)]);
    const coding = [this.#scalar(1 / (255 - zero)), this.#constant([], Uint8Array.of(zero))];
    const bytes = this.#node('QuantizeLinear', [this.#node('Div', [input, range]), ...coding]);
    return (weight) => {
      const { integers, steps } = quantised(weight);
      const zeros = new Int8Array(steps.length);
      const stored = [
        this.#constant(weight.shape, integers),
        ...[steps, zeros].map((data) => this.#constant([data.length], data)),
      ];
      // ONNX Runtime fuses a product of two dequantised tensors into a product of their integers.
      const factors = [[bytes, ...coding], stored].map((inputs) => this.#node('DequantizeLinear', inputs));
      return this.#node('Mul', [this.#node('MatMul', factors), range]);
    };
  }

  #weights(at: string, hasBias = true): Dense {
    const { shape, data } = this.#tensor(`${at}.weight`); // [out, in]
    const weight = { shape: shape.toReversed(), data: transposed(data, shape[1]) };
    return { weight, bias: hasBias ? this.#tensor(`${at}.bias`).data : undefined };
  }

  #reshape(input: string, shape: readonly number[]): string {
    return this.#node('Reshape', [input, this.#integers(shape)]);
  }

  #scalar(value: number): string {
    return this.#constant([], Float32Array.of(value));
  }

  #weight(name: string): string {
    const { shape, data } = this.#tensor(name);
    return this.#constant(shape, data);
  }

  #constant(shape: readonly number[], data: OnnxTensor['data']): string {
    const name = `constant_${this.initializers.length}`;
    this.initializers.push({ name, shape, data });
    return name;
  }

  #tensor(name: string): Tensor {
    const tensor = this.find(name);
    if (tensor) return tensor;
    throw new InputError(`its weights have no "${name}".`);
  }
}
