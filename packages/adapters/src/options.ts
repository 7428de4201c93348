// JSON Schema for the options that several adapters share.
import { DISTANCES, type Distance } from '@fewfold/core/toolkit';

export const flag = (description: string) => ({ type: 'boolean', default: false, description });
export const count = (description: string) => ({ type: 'integer', minimum: 1, description });
export const head = (form: string) => ({ type: 'string', description: `An ONNX file: ${form}.` });

/** The first value is the default. */
export const choice = (values: string[], description: string) => ({
  enum: values,
  default: values[0],
  description,
});

export function factor(fallback: number, description: string): object {
  return { type: 'number', exclusiveMinimum: 0, default: fallback, description };
}

export function distance(fallback?: Distance): object {
  const description = 'How a query is compared. projection is q · unit(p).';
  return { enum: DISTANCES, default: fallback, description };
}

export const encoder = { type: 'string', description: 'An entry of "encoders".' };
export const temperature = factor(1, 'Divides the scores.');
export const way = count('The only way that the model can run.');
export const shot = count('The only shot that the model can run.');
