import { InputError } from '@fewfold/core';
import { type Context, Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { pageRoutes } from './assets.js';
import { Batcher } from './batcher.js';
import type { Description, Handler, HandlerSettings, Served } from './contracts.js';
import { editRoutes } from './edit-routes.js';
import { openApi } from './openapi.js';
import { rejectionOf } from './query.js';
import { Queue } from './queue.js';
import { readUploads } from './uploads.js';

/** What a refusal must say beside its reason. */
const HEADERS: Record<number, Record<string, string> | undefined> = {
  401: { 'www-authenticate': 'Bearer' },
  503: { 'retry-after': '1' },
};

export function createHandler(classifier: Served, settings: HandlerSettings): Handler {
  const { limits, authorize, onFault, reword = String } = settings;
  const queue = new Queue(limits);
  const batcher = new Batcher(classifier, settings.lanes);

  const explain = (error: unknown): { status: ContentfulStatusCode; message: string } => {
    if (error instanceof InputError) return { status: 400, message: reword(error.message) };
    if (!(error instanceof HTTPException) || error.status === 500) onFault(error);
    return error instanceof HTTPException
      ? error
      : { status: 500, message: 'the server failed. Its log has the reason.' };
  };

  const classify = (c: Context) =>
    queue.withPlace(async (place) => {
      const request = c.req.raw;
      const rejection = rejectionOf(request);
      const { images, files } = await readUploads(request, limits, place);
      const outcomes = await batcher.classify({ images, rejection, signal: request.signal });
      if (files) {
        const results = outcomes.map((outcome, i) => ({
          file: files[i],
          ...('error' in outcome ? { error: explain(outcome.error).message } : outcome),
        }));
        return c.json({ results });
      }
      if ('error' in outcomes[0]) throw outcomes[0].error;
      return c.json(outcomes[0]);
    });

  const describe = async (): Promise<Description> => ({
    canReject: await classifier.classifyEach([], { reject: true }).then(Boolean, () => false),
    classes: classifier.classes,
    transductive: classifier.transductive,
    editable: settings.editing !== undefined,
    limits,
  });

  const app = new Hono({ strict: false }).basePath(settings.prefix?.replace(/\/$/, '') || '/');
  if (authorize) {
    app.use(async (c, next) => {
      const verdict = await authorize(c.req.raw);
      if (verdict === true) return next();
      if (verdict instanceof Response) return verdict;
      throw new HTTPException(403, { message: 'this request is not allowed.' });
    });
  }
  app.post('/classify', classify);
  app.get('/classes', async (c) => c.json(await describe()));
  app.get('/health', (c) => c.json({ status: 'ok', queued: { images: queue.images, bytes: queue.bytes } }));
  app.get('/openapi.json', (c) => c.json(openApi(settings)));
  app.route('/', editRoutes(settings, queue, describe));
  app.route('/', pageRoutes());

  app.notFound((c) => {
    const allow = app.routes
      .filter(({ path, method }) => path === c.req.path && method !== 'ALL')
      .map(({ method }) => method)
      .join(', ');
    return allow
      ? c.json({ error: `this path takes ${allow}, not ${c.req.method}.` }, 405, { allow })
      : c.json({ error: 'there is no such path. openapi.json lists them.' }, 404);
  });
  app.onError((error, c) => {
    const { status, message } = explain(error);
    return c.json({ error: message }, status, HEADERS[status]);
  });
  return async (request) => app.fetch(request);
}
