/** The JSON Schema of an option. It carries the option's type too, so that one declaration gives both. */
export interface Rule<Value> {
  readonly [keyword: string]: unknown;
  /** It is never set. */
  readonly value?: Value;
}

type Values<Rules> = { readonly [Key in keyof Rules]: Rules[Key] extends Rule<infer Value> ? Value : never };

/** The options that a table of rules declares. Each keeps the comment of its rule. */
export type OptionsOf<Rules, Needed extends keyof Rules = never> = Partial<Values<Rules>> &
  Pick<Values<Rules>, Needed>;

export const text: Rule<string> = { type: 'string' };
export const number: Rule<number> = { type: 'number' };
export const flag: Rule<boolean> = { type: 'boolean' };
export const object: Rule<object> = { type: 'object' };
export const callback: Rule<object> = { isFunction: true };
export const texts: Rule<readonly string[]> = { type: 'array', items: text };
export const names: Rule<string | readonly string[]> = { type: ['string', 'array'], items: text };

export function oneOf<Value extends string>(...values: Value[]): Rule<Value> {
  return { type: 'string', enum: values };
}

/** A whole number. `maximum` is far above real use, so a number beyond it is a slip. */
export function count(minimum: number, maximum = Number.MAX_SAFE_INTEGER): Rule<number> {
  return { ...number, multipleOf: 1, minimum, maximum };
}

export function byName<Value>(rule: Rule<Value>): Rule<Readonly<Record<string, Value>>> {
  return { type: 'object', additionalProperties: rule };
}
