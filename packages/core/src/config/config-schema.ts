import type { OptionsSchema } from '../plugin.js';
import { preprocessSchema } from './preprocess.js';
import { choice, flag, text } from './schema-parts.js';
import { VIEWS } from './views.js';

const probe = text('Inputs and the outputs of the original model, which "fewfold check" compares with ours.');

const encoderSchema = {
  type: 'object',
  required: ['path'],
  additionalProperties: false,
  properties: {
    path: text(
      'An ONNX file, hf:OWNER/REPO/FILE.onnx, or hf:OWNER/REPO for a DINOv2 or ViT, with :int8 after it for 8-bit weights.',
    ),
    revision: text('The commit, tag or branch of an hf: path.'),
    preprocess: preprocessSchema,
    input: text('The name of the image input, where the graph has several.'),
    output: text('The output to use, or any tensor inside the graph.'),
    batchStatistics: flag('The graph normalises by its batch, so nothing is cached or re-batched.'),
    pool: choice(
      ['cls', 'mean', 'flatten'],
      'Keep the first token, average the tokens or a map, or keep all.',
    ),
    flip: flag('Average each embedding with that of the mirror image.'),
    views: {
      type: 'array',
      items: { enum: VIEWS },
      minItems: 1,
      uniqueItems: true,
      description: 'Views of each image whose embeddings are averaged.',
    },
    probe,
  },
};

/** The keys of a scorer that the host reads. No type may have an option of these names. */
export const hostKeys = {
  type: text('A built-in type, or one from "plugins".'),
  role: choice(['baseline', 'plugin'], 'Overrides the role of the type.'),
  probe,
  byShot: {
    type: 'object',
    description: 'Options that replace the others at a given shot, as in {"5": {"head": "5shot.onnx"}}.',
    propertyNames: { pattern: '^[1-9][0-9]*$', description: 'a number of shots' },
    additionalProperties: { type: 'object' },
  },
};

const names = { pattern: '^(?!auto$)[^:,]+$', description: 'a name without ":" or "," other than "auto"' };

/** The schema of adapters.json. With `types` it also covers their options, for editors. */
export function configSchema(types: Readonly<Record<string, OptionsSchema>> = {}): object {
  const rules = Object.entries(types).map(([type, options]) => ({
    if: { required: ['type'], properties: { type: { const: type } } },
    // biome-ignore lint/suspicious/noThenProperty: a JSON Schema keyword
    then: { additionalProperties: false, ...options, properties: { ...hostKeys, ...options.properties } },
  }));
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'fewfold configuration',
    type: 'object',
    required: ['version'],
    additionalProperties: false,
    properties: {
      $schema: text('This schema, for editors.'),
      version: { const: 1, description: 'The version of this format.' },
      plugins: { type: 'array', items: text('A local module or a package name.') },
      data: {
        type: ['string', 'object'],
        description: 'A dataset, as a folder or a zip, or one per split.',
        additionalProperties: false,
        properties: {
          train: text('Classes that plug-ins learn from.'),
          val: text('Classes that weights and thresholds are fitted on.'),
          test: text('Classes that accuracy is measured on.'),
        },
      },
      default: text('The scorer that evaluate, predict and bundle use when none is named.'),
      encoders: { type: 'object', propertyNames: names, additionalProperties: encoderSchema },
      scorers: {
        type: 'object',
        propertyNames: names,
        additionalProperties: {
          type: 'object',
          required: ['type'],
          properties: hostKeys,
          ...(rules.length > 0 && { allOf: rules }),
        },
      },
    },
  };
}
