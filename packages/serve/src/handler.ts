import { type Context, Hono } from 'hono';
import { explain, handlerOf, refusal } from './app.js';
import { batched } from './batcher.js';
import type { Description, Editor, Handler, HandlerSettings, Served } from './contracts.js';
import { guarded, refusalOf } from './guard.js';
import { openApi } from './openapi.js';
import { newName, rejectionOf } from './query.js';
import { Queue } from './queue.js';

type Change = (editor: Editor, request: Request, ...names: string[]) => Promise<void>;

export function createHandler(classifier: Served, settings: HandlerSettings): Handler {
  const { limits, editing } = settings;
  const queue = new Queue(settings);
  const classifyEach = batched(classifier, settings.lanes);

  const classify = (c: Context) => {
    const rejection = rejectionOf(c.req.raw);
    return queue.withUploads(c.req.raw, async ({ images, files }) => {
      const outcomes = await classifyEach({ images, rejection, signal: c.req.raw.signal });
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
  };

  const describe = async (c: Context) =>
    c.json<Description>({
      canReject: await classifier.classifyEach([], { reject: true }).then(Boolean, () => false),
      classes: classifier.classes,
      transductive: classifier.transductive,
      editable: editing !== undefined,
      authorized: editing !== undefined && !refusalOf(c.req.raw, editing),
      limits,
    });

  /** It answers with the classes as they then are. */
  const edit = (change: Change, keys = ['class']) => {
    if (!editing) return () => Promise.reject(refusal(403, 'this server was started without --edit.'));
    return guarded(editing, keys, async (c, ...names) => {
      await change(editing.editor, c.req.raw, ...names);
      return describe(c);
    });
  };
  const withImages = (change: 'addClass' | 'addExamples' | 'removeExamples') =>
    edit(async (editor, request, name) => {
      if (change === 'addClass') newName(name);
      await queue.withUploads(request, (uploads) => editor[change](name, uploads));
    });
  const remove = edit((editor, _, name) => editor.removeClass(name));
  const rename = edit((editor, _, name, to) => editor.renameClass(name, newName(to)), ['class', 'to']);

  const routes = new Hono()
    .post('/classify', classify)
    .get('/classes', describe)
    .post('/classes', withImages('addClass'))
    .delete('/classes', remove)
    .patch('/classes', rename)
    .post('/examples', withImages('addExamples'))
    .delete('/examples', withImages('removeExamples'))
    .get('/health', (c) => c.json({ status: 'ok', queued: queue.load }))
    .get('/openapi.json', (c) => c.json(openApi(settings)));
  return handlerOf(routes, settings, 'index.html', 'openapi.json lists them.');
}
