// JSON Schema for the options that several methods share.
export const encoder = { type: 'string', description: 'An entry of "encoders".' };

export const positive = (description: string) => ({ type: 'number', exclusiveMinimum: 0, description });

export const weight = (description: string) => ({ type: 'number', minimum: 0, description });

export const count = (description: string) => ({
  type: 'integer',
  minimum: 0,
  maximum: 100_000,
  description,
});
