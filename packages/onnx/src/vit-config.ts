import { faultIn, InputError } from '@fewfold/core';

/** What the graph needs of a `config.json` of transformers. */
export interface VitConfig {
  readonly model_type: 'dinov2' | 'vit';
  readonly hidden_size: number;
  readonly num_hidden_layers: number;
  readonly num_attention_heads: number;
  readonly num_channels: number;
  readonly image_size: number;
  readonly patch_size: number;
  readonly layer_norm_eps: number;
  readonly qkv_bias: boolean;
  readonly use_swiglu_ffn?: boolean;
}

/** A file leaves out whatever has the value that transformers would give it. */
const DEFAULTS = {
  hidden_size: 768,
  num_hidden_layers: 12,
  num_attention_heads: 12,
  num_channels: 3,
  image_size: 224,
  qkv_bias: true,
};
const BY_TYPE = {
  dinov2: { patch_size: 14, layer_norm_eps: 1e-6 },
  vit: { patch_size: 16, layer_norm_eps: 1e-12 },
};

const size = { type: 'integer', minimum: 1 };
const SCHEMA = {
  type: 'object',
  required: ['model_type'],
  properties: {
    model_type: { enum: Object.keys(BY_TYPE) },
    hidden_act: { const: 'gelu' },
    hidden_size: size,
    num_hidden_layers: size,
    num_attention_heads: size,
    num_channels: size,
    image_size: size,
    patch_size: size,
    layer_norm_eps: { type: 'number' },
  },
};

/** An ONNX file is one protobuf message, which holds 2 GiB. */
const MOST_WEIGHTS = 2 ** 29;

/** Refuses a model that cannot be built, before its weights are fetched. */
export function vitConfigOf(file: unknown): VitConfig {
  // transformers also takes a size as [height, width].
  const json = JSON.parse(JSON.stringify(file), (key, value) =>
    key.endsWith('_size') && value?.length === 2 && value[0] === value[1] ? value[0] : value,
  );
  const fault = faultIn(SCHEMA, json);
  if (fault) {
    const key = fault.instancePath.slice(1);
    throw new InputError(
      `its config.json has ${key ? `"${key}": ${JSON.stringify(fault.data)}` : 'no "model_type"'}, and only ` +
        'DINOv2 and plain ViT, for square images, are built.',
    );
  }
  const given = json as Pick<VitConfig, 'model_type'>;
  const config = { ...DEFAULTS, ...BY_TYPE[given.model_type], ...given };
  if (12 * config.hidden_size ** 2 * config.num_hidden_layers > MOST_WEIGHTS)
    throw new InputError('its weights take over 2 GB, which is more than one ONNX file holds.');
  return config;
}
