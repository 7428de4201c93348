// JSON Schema for the options that several adapters share.
import { DISTANCES, type Distance } from '@fewfold/core/toolkit';

export const encoder = { type: 'string', description: 'An entry of "encoders".' };

export const temperature = {
  type: 'number',
  exclusiveMinimum: 0,
  default: 1,
  description: 'Divides the scores.',
};

export function distance(fallback?: Distance): object {
  return {
    enum: DISTANCES,
    default: fallback,
    description: 'How a query is compared. projection is q · unit(p).',
  };
}

export function head(description: string): object {
  return { type: 'string', description: `An ONNX file: ${description}.` };
}

export const way = { type: 'integer', minimum: 1, description: 'The only way that the model can run.' };

export const shot = { type: 'integer', minimum: 1, description: 'The only shot that the model can run.' };
