// Loading Ajv and compiling a command's schemas takes a tenth of a second, and nearly all input is sound. This
// reads the everyday keywords directly. It only ever accepts: what it does not know or like is left to Ajv.

// biome-ignore lint/suspicious/noExplicitAny: each keyword takes another kind of JSON
type Json = any;
type Keyword = (wanted: Json, value: Json, schema: Json) => boolean;

const isObject = (value: unknown) => typeof value === 'object' && value !== null && !Array.isArray(value);

const TYPES: Record<string, (value: unknown) => boolean> = {
  object: isObject,
  array: Array.isArray,
  string: (value) => typeof value === 'string',
  boolean: (value) => typeof value === 'boolean',
  number: Number.isFinite,
  integer: Number.isInteger,
};

/** A keyword says nothing of values of another type. */
const only =
  (applies: (value: unknown) => boolean) =>
  (keyword: Keyword): Keyword =>
  (wanted, value, schema) =>
    !applies(value) || keyword(wanted, value, schema);
const [ofObject, ofArray, ofString] = [TYPES.object, TYPES.array, TYPES.string].map(only);
const ofNumber = only((value) => typeof value === 'number');

const KEYWORDS = new Map<string, Keyword>(
  Object.entries({
    ...Object.fromEntries(['$schema', 'title', 'description', 'default'].map((note) => [note, () => true])),
    type: (names, value) => [names].flat().some((name) => TYPES[name]?.(value)),
    const: (wanted, value) => value === wanted,
    enum: (values, value) => values.indexOf(value) >= 0,
    isFunction: (_, value) => typeof value === 'function',
    minimum: ofNumber((least, value) => value >= least),
    maximum: ofNumber((most, value) => value <= most),
    exclusiveMinimum: ofNumber((bound, value) => value > bound),
    // A character is one or two code units.
    minLength: ofString((least, value) => Math.ceil(value.length / 2) >= least),
    pattern: ofString((pattern, value) => new RegExp(pattern, 'u').test(value)),
    minItems: ofArray((least, { length }) => length >= least),
    maxItems: ofArray((most, { length }) => length <= most),
    uniqueItems: ofArray((_, items) => new Set(items).size === items.length && items.every(TYPES.string)),
    items: ofArray((schema, items) => [...items].every((item) => isPlainlyValid(schema, item))),
    required: ofObject((keys, value) => keys.every((key: string) => value[key] !== undefined)),
    propertyNames: ofObject((schema, value) => keysOf(value).every((key) => isPlainlyValid(schema, key))),
    properties: ofObject((schemas, value) =>
      keysOf(schemas).every((key) => value[key] === undefined || isPlainlyValid(schemas[key], value[key])),
    ),
    additionalProperties: ofObject((schema, value, { properties = {} }) =>
      keysOf(value).every((key) => Object.hasOwn(properties, key) || isPlainlyValid(schema, value[key])),
    ),
  } satisfies Record<string, Keyword>),
);

/** Whether Ajv would surely accept the value. Like Ajv, it fills in defaults. */
export function isPlainlyValid(schema: Json, value: Json): boolean {
  if (!isObject(schema)) return schema === true;
  for (const [key, property] of Object.entries<Json>((isObject(value) && schema.properties) || {})) {
    if (value[key] === undefined && property?.default !== undefined)
      value[key] = JSON.parse(JSON.stringify(property.default));
  }
  return Object.keys(schema).every((name) => KEYWORDS.get(name)?.(schema[name], value, schema));
}

/** Inherited ones too, as Ajv counts them. */
function keysOf(object: object): string[] {
  const keys: string[] = [];
  for (const key in object) keys.push(key);
  return keys;
}
