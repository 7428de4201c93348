import { faultIn, InputError } from '@fewfold/core';

/** A file leaves out whatever has the value that transformers would give it. */
const SIZES = {
  hidden_size: 768,
  num_hidden_layers: 12,
  num_attention_heads: 12,
  num_channels: 3,
  image_size: 224,
  patch_size: 16,
};
const DEFAULTS = {
  dinov2: { ...SIZES, qkv_bias: true, layer_norm_eps: 1e-6, patch_size: 14 },
  vit: { ...SIZES, qkv_bias: true, layer_norm_eps: 1e-12 },
};

/** What the graph needs of a `config.json` of transformers. */
export type VitConfig = typeof DEFAULTS.vit & {
  readonly model_type: keyof typeof DEFAULTS;
  readonly use_swiglu_ffn?: boolean;
};

const SCHEMA = {
  type: 'object',
  required: ['model_type'],
  properties: {
    model_type: { enum: Object.keys(DEFAULTS) },
    hidden_act: { const: 'gelu' },
    ...Object.fromEntries(Object.keys(SIZES).map((key) => [key, { type: 'integer', minimum: 1 }])),
    layer_norm_eps: { type: 'number' },
  },
};

/** An ONNX file is one protobuf message, which holds 2 GiB. */
const MOST_WEIGHTS = 2 ** 29;

/** Refuses a model that cannot be built, before its weights are fetched. */
export function vitConfigOf(file: unknown): VitConfig {
  // transformers also takes a size as [height, width].
  const json: VitConfig = JSON.parse(JSON.stringify(file), (key, value) =>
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
  const config = { ...DEFAULTS[json.model_type], ...json };
  if (12 * config.hidden_size ** 2 * config.num_hidden_layers > MOST_WEIGHTS)
    throw new InputError('its weights take over 2 GB, which is more than one ONNX file holds.');
  return config;
}
