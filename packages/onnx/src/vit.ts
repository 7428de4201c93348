// The vision transformer (Dosovitskiy et al., 2021) and DINOv2 (Oquab et al., 2023) as an ONNX graph, from weights
// that are named as in transformers. DINOv2 adds a learnt scale to each branch, and takes images of any size.
import { InputError, type Tensor } from '@fewfold/core';
import { buildModel, type OnnxNode, type OnnxTensor } from './build.js';
import { readSafetensors } from './safetensors.js';
import type { VitConfig } from './vit-config.js';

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

/**
 * The input is `pixel_values`. The output is `last_hidden_state`, [batch, tokens, width] with the class token first.
 * Inside, `hidden_states.K` holds the tokens after K layers. Configurations rely on all these names.
 */
export function buildVit(config: VitConfig, safetensors: Uint8Array): Uint8Array {
  const { model_type: type, hidden_size: width } = config;
  const read = readSafetensors(safetensors);
  // A checkpoint with a classifier on top keeps the encoder under the model's type.
  const graph = new VitGraph(config, (name) => read(name) ?? read(`${type}.${name}`));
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
    const trained = this.#constant([1, width, side, side], transposed(positions.subarray(width), width));
    const sizes = this.#node(
      'Concat',
      [this.#integers([1, width]), this.#node('Shape', [patches], { start: 2 })],
      { axis: 0 },
    );
    // ONNX's defaults for "cubic" are PyTorch's bicubic interpolation.
    const placed = this.#node('Add', [
      patches,
      this.#node('Resize', [trained, '', '', sizes], { mode: 'cubic' }),
    ]);
    const tokens = this.#node('Transpose', [this.#reshape(placed, [0, width, -1])], { perm: [0, 2, 1] });

    const first = this.#tensor('embeddings.cls_token').data.map((value, i) => value + positions[i]);
    const shape = this.#node(
      'Concat',
      [this.#node('Shape', [pixels], { end: 1 }), this.#integers([1, width])],
      { axis: 0 },
    );
    const classToken = this.#node('Expand', [this.#constant([1, 1, width], first), shape]);
    return this.#node('Concat', [classToken, tokens], { axis: 1 }, 'hidden_states.0');
  }

  layer(tokens: string, index: number): string {
    const { model_type: type } = this.config;
    const at = `encoder.layer.${index}`;
    const scaled = (branch: string, which: number): string =>
      type === 'vit'
        ? branch
        : this.#node('Mul', [branch, this.#weight(`${at}.layer_scale${which}.lambda1`)]);
    const attention = this.#attention(this.norm(tokens, `${at}.${PARTS[type].before}`), `${at}.attention`);
    const mixed = this.#node('Add', [tokens, scaled(attention, 1)]);
    const fed = this.#feedForward(this.norm(mixed, `${at}.${PARTS[type].after}`), at);
    return this.#node('Add', [mixed, scaled(fed, 2)], {}, `hidden_states.${index + 1}`);
  }

  norm(tokens: string, at: string, name?: string): string {
    const inputs = [tokens, this.#weight(`${at}.weight`), this.#weight(`${at}.bias`)];
    return this.#node('LayerNormalization', inputs, { epsilon: { float: this.config.layer_norm_eps } }, name);
  }

  #node(
    op: string,
    inputs: string[],
    attributes: OnnxNode['attributes'] = {},
    name = `${op}_${this.nodes.length}`,
  ): string {
    this.nodes.push({ op, inputs, outputs: [name], attributes });
    return name;
  }

  #integers(values: readonly number[]): string {
    return this.#constant([values.length], BigInt64Array.from(values, BigInt));
  }

  #attention(tokens: string, at: string): string {
    const { hidden_size: width, num_attention_heads: heads, qkv_bias: hasBias } = this.config;
    const byHead = (part: string, perm: number[]): string => {
      const projected = this.#dense(tokens, `${at}.attention.${part}`, hasBias);
      return this.#node('Transpose', [this.#reshape(projected, [0, 0, heads, -1])], { perm });
    };
    const products = this.#node('MatMul', [byHead('query', [0, 2, 1, 3]), byHead('key', [0, 2, 3, 1])]);
    const logits = this.#node('Mul', [products, this.#scalar(Math.sqrt(heads / width))]); // [batch, heads, tokens, tokens]
    const values = this.#node('MatMul', [this.#node('Softmax', [logits]), byHead('value', [0, 2, 1, 3])]);
    const joined = this.#reshape(this.#node('Transpose', [values], { perm: [0, 2, 1, 3] }), [0, 0, width]);
    return this.#dense(joined, `${at}.output.dense`);
  }

  #feedForward(tokens: string, at: string): string {
    if (this.config.use_swiglu_ffn) {
      const halves = [`${at}.gate`, `${at}.value`];
      const both = this.#dense(tokens, `${at}.mlp.weights_in`);
      this.nodes.push({ op: 'Split', inputs: [both], outputs: halves, attributes: { axis: -1 } });
      const gate = this.#node('Mul', [halves[0], this.#node('Sigmoid', [halves[0]])]);
      return this.#dense(this.#node('Mul', [gate, halves[1]]), `${at}.mlp.weights_out`);
    }
    const { up, down } = PARTS[this.config.model_type];
    const wide = this.#dense(tokens, `${at}.${up}`);
    // GELU, in the very steps that ONNX Runtime knows and fuses.
    const erf = this.#node('Erf', [this.#node('Div', [wide, this.#scalar(Math.SQRT2)])]);
    const doubled = this.#node('Mul', [wide, this.#node('Add', [erf, this.#scalar(1)])]);
    return this.#dense(this.#node('Mul', [doubled, this.#scalar(0.5)]), `${at}.${down}`);
  }

  #dense(input: string, at: string, hasBias = true): string {
    const { shape, data } = this.#tensor(`${at}.weight`); // [out, in]
    const product = this.#node('MatMul', [
      input,
      this.#constant(shape.toReversed(), transposed(data, shape[1])),
    ]);
    return hasBias ? this.#node('Add', [product, this.#weight(`${at}.bias`)]) : product;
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

function transposed(data: Float32Array, cols: number): Float32Array {
  const rows = data.length / cols;
  const result = new Float32Array(data.length);
  for (let row = 0; row < rows; row++) {
    for (let col = 0; col < cols; col++) result[col * rows + row] = data[row * cols + col];
  }
  return result;
}
