// Shorthand for JSON Schema.
export const text = (description: string) => ({ type: 'string', minLength: 1, description });
export const flag = (description: string) => ({ type: 'boolean', description });
export const choice = (values: string[], description: string) => ({ enum: values, description });
