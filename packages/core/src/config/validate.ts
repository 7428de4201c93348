import { createRequire } from 'node:module';
import type { Ajv, ErrorObject } from 'ajv';
import { InputError, unknownName } from '../errors.js';
import type { OptionsSchema } from '../plugin.js';
import { memo } from '../system/memo.js';
import type { Config } from './config.js';
import { configSchema } from './config-schema.js';

const CONFIG_SCHEMA = configSchema();
const closedSchemas = new WeakMap<OptionsSchema, object>();
let ajv: Ajv | undefined;

/** Checks all but the scorers' options, which wait for their types. `where` is the file, for messages. */
export function validateConfig(value: unknown, where: string): Config {
  const version = (value as { version?: unknown } | null)?.version;
  if (typeof version === 'number' && version > 1) {
    throw new InputError(
      `${where} has format version ${version}, and this release reads 1. Upgrade fewfold.`,
    );
  }
  return validate<Config>(CONFIG_SCHEMA, value, where);
}

/** A copy of `options` with the defaults filled in. */
export function validateOptions(
  schema: OptionsSchema,
  options: object,
  where: string,
): Record<string, unknown> {
  const closed = memo(closedSchemas, schema, () => ({
    type: 'object',
    additionalProperties: false,
    ...schema,
  }));
  return validate(closed, structuredClone(options), where);
}

/** Throws one message for the fault that best explains the rest. */
export function validate<T>(schema: object, value: unknown, where: string): T {
  const error = faultIn(schema, value);
  if (!error) return value as T;
  const path = error.instancePath.slice(1).replaceAll('/', '.').replaceAll('~1', '/');
  throw new InputError(`${where}${path && `, at ${path}`}: ${describe(error)}`);
}

/** Fills in defaults, too. A schema may say `isFunction: true`, which JSON Schema cannot. */
export function faultIn(schema: object, value: unknown): ErrorObject | undefined {
  if (!ajv) {
    // Loaded here, so that worker threads and --help never pay for it.
    const library = createRequire(import.meta.url)('ajv') as typeof import('ajv');
    const forSpeed = { validateSchema: false, meta: false, code: { optimize: false } };
    ajv = new library.Ajv({ allErrors: true, verbose: true, useDefaults: true, strict: false, ...forSpeed });
    ajv.addKeyword({
      keyword: 'isFunction',
      validate: (_: unknown, data: unknown) => typeof data === 'function',
    });
  }
  const check = ajv.compile(schema);
  if (check(value)) return undefined;
  // A misspelt key also leaves a required one missing.
  return check.errors?.find(({ keyword }) => keyword === 'additionalProperties') ?? check.errors?.[0];
}

function describe({ keyword, params, message, data, parentSchema, propertyName }: ErrorObject): string {
  const found = JSON.stringify(data)?.slice(0, 60);
  if (propertyName !== undefined)
    return `"${propertyName}" must be ${parentSchema?.description ?? 'another name'}.`;
  switch (keyword) {
    case 'additionalProperties':
      return unknownName('key', params.additionalProperty, Object.keys(parentSchema?.properties ?? {}));
    case 'enum':
      return unknownName('value', String(data), params.allowedValues.map(String));
    case 'required': {
      const { description = '', const: only } = parentSchema?.properties?.[params.missingProperty] ?? {};
      const hint = only === undefined ? description : `Add "${params.missingProperty}": ${only}.`;
      return `"${params.missingProperty}" is missing. ${hint}`.trim();
    }
    case 'const':
      return `must be ${JSON.stringify(params.allowedValue)}, not ${found}.`;
    case 'type':
      return `must be of type ${[params.type].flat().join(' or ')}, not ${found}.`;
    default:
      return `${message}, not ${found}.`;
  }
}
