import type { Context } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { createApp, explain } from './app.js';
import { pageRoutes } from './assets.js';
import { Batcher } from './batcher.js';
import type { Description, Handler, HandlerSettings, Served } from './contracts.js';
import { editRoutes } from './edit-routes.js';
import { refusalOf } from './guard.js';
import { openApi } from './openapi.js';
import { rejectionOf } from './query.js';
import { Queue } from './queue.js';
import { readUploads } from './uploads.js';

export function createHandler(classifier: Served, settings: HandlerSettings): Handler {
  const { limits, authorize, editing } = settings;
  const queue = new Queue(limits);
  const batcher = new Batcher(classifier, settings.lanes);

  const classify = (c: Context) =>
    queue.withPlace(async (place) => {
      const request = c.req.raw;
      const rejection = rejectionOf(request);
      const { images, files } = await readUploads(request, settings, place);
      const outcomes = await batcher.classify({ images, rejection, signal: request.signal });
      if (files) {
        const results = outcomes.map((outcome, i) => ({
          file: files[i],
          ...('error' in outcome ? { error: explain(outcome.error, settings).message } : outcome),
        }));
        return c.json({ results });
      }
      if ('error' in outcomes[0]) throw outcomes[0].error;
      return c.json(outcomes[0]);
    });

  const describe = async (request: Request): Promise<Description> => ({
    canReject: await classifier.classifyEach([], { reject: true }).then(Boolean, () => false),
    classes: classifier.classes,
    transductive: classifier.transductive,
    editable: editing !== undefined,
    authorized: editing !== undefined && !refusalOf(request, editing),
    limits,
  });

  const app = createApp(settings, 'openapi.json lists them.');
  if (authorize) {
    app.use(async (c, next) => {
      const verdict = await authorize(c.req.raw);
      if (verdict === true) return next();
      if (verdict instanceof Response) return verdict;
      throw new HTTPException(403, { message: 'this request is not allowed.' });
    });
  }
  app.post('/classify', classify);
  app.get('/classes', async (c) => c.json(await describe(c.req.raw)));
  app.get('/health', (c) => c.json({ status: 'ok', queued: queue.load }));
  app.get('/openapi.json', (c) => c.json(openApi(settings)));
  app.route('/', editRoutes(settings, queue, describe));
  app.route('/', pageRoutes('index.html'));
  return async (request) => app.fetch(request);
}
