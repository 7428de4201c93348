import type { HandlerSettings } from './contracts.js';

const [text, flag, count] = ['string', 'boolean', 'integer'].map((type) => ({ type }));
const share = { type: 'number', minimum: 0, maximum: 1 };
const binary = { type: 'string', format: 'binary' };
const list = (items: object) => ({ type: 'array', items });
const record = (properties: object) => ({ type: 'object', properties, required: Object.keys(properties) });
const named = (name: keyof typeof SCHEMAS) => ({ $ref: `#/components/schemas/${name}` });
const json = (description: string, schema: object) => ({
  description,
  content: { 'application/json': { schema } },
});
const refusal = (description: string) => json(description, named('Error'));

const answer = {
  label: { type: ['string', 'null'], description: 'The best class, or null for "none of these".' },
  probabilities: { type: 'object', additionalProperties: share },
};

const SCHEMAS = {
  Answer: record(answer),
  Results: record({
    results: list({ oneOf: [record({ file: text, ...answer }), record({ file: text, error: text })] }),
  }),
  Classes: record({
    classes: list(text),
    canReject: { ...flag, description: 'Whether "reject=true" has a threshold to apply.' },
    transductive: { ...flag, description: 'Whether an answer depends on the other images of its request.' },
    editable: flag,
    authorized: { ...flag, description: 'Whether the token of this request would let it edit.' },
    limits: record({
      bodyBytes: count,
      images: count,
      queuedBytes: count,
      queuedImages: count,
      queuedPixels: count,
    }),
  }),
  Health: record({ status: { const: 'ok' }, queued: record({ images: count, bytes: count, pixels: count }) }),
  Error: record({ error: text }),
};

/** The server's address is relative to the document, so it holds under any prefix or proxy. */
export function openApi({ limits, version, editing }: HandlerSettings): object {
  const requestBody = {
    required: true,
    content: {
      'application/octet-stream': { schema: binary },
      'multipart/form-data': { schema: record({ image: { ...list(binary), maxItems: limits.images } }) },
    },
  };
  const refusals = {
    400: refusal('A parameter, the body or an image is at fault.'),
    413: refusal(`The request has more than ${limits.bodyBytes} bytes or ${limits.images} images.`),
    500: refusal('The server is at fault.'),
    503: { ...refusal('The queue is full.'), headers: { 'Retry-After': { schema: count } } },
  };
  const classes = json('The classes.', named('Classes'));
  const edit = (operationId: string, summary: string, body?: object, names = ['class']) => ({
    operationId,
    summary,
    security: [{ token: [] }],
    parameters: names.map((name) => ({ name, in: 'query', required: true, schema: text })),
    requestBody: body,
    responses: {
      200: classes,
      401: refusal('The token is missing or wrong.'),
      403: refusal('The request comes from another site.'),
      409: refusal('Something else has replaced the bundle, and nothing was changed.'),
      ...refusals,
    },
  });
  const classify = {
    operationId: 'classify',
    summary: 'Name one image, or each file of a form',
    parameters: [
      {
        name: 'reject',
        in: 'query',
        description:
          'With true, in any letter case, answer "none of these" below the fitted threshold. A number is the least ' +
          'probability to accept, so 1 does not mean true: it rejects nearly every image.',
        schema: { oneOf: [flag, share] },
      },
      {
        name: 'keep',
        in: 'query',
        description: 'Answer "none of these", but keep this share of known images.',
        schema: { type: 'number', exclusiveMinimum: 0, exclusiveMaximum: 1 },
      },
    ],
    requestBody,
    responses: {
      200: json('An answer for an image, or results in the order of the form.', {
        oneOf: [named('Answer'), named('Results')],
      }),
      ...refusals,
    },
  };
  return {
    openapi: '3.1.0',
    info: { title: 'fewfold classifier', version },
    servers: [{ url: '.' }],
    paths: {
      '/classify': { post: classify },
      '/classes': {
        get: { operationId: 'getClasses', summary: 'List the classes', responses: { 200: classes } },
        post: editing && edit('addClass', 'Add a class', requestBody),
        delete: editing && edit('removeClass', 'Remove a class'),
        patch: editing && edit('renameClass', 'Rename a class', undefined, ['class', 'to']),
      },
      '/examples': editing && {
        post: edit('addExamples', 'Add images to a class, unless it has them', requestBody),
        delete: edit('removeExamples', 'Take these images out of a class', requestBody),
      },
      '/health': {
        get: {
          operationId: 'getHealth',
          summary: 'Learn whether the server is up',
          responses: { 200: json('It is.', named('Health')) },
        },
      },
    },
    components: {
      schemas: SCHEMAS,
      securitySchemes: editing && { token: { type: 'http', scheme: 'bearer' } },
    },
  };
}
