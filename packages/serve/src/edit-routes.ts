import { type Context, Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { disclose } from './app.js';
import type { Description, Editor, HandlerSettings } from './contracts.js';
import { checkAccess } from './guard.js';
import { namesOf, newName } from './query.js';
import type { Queue } from './queue.js';
import { readUploads } from './uploads.js';

/** Each answers with the classes as they then are. */
export function editRoutes(
  settings: HandlerSettings,
  queue: Queue,
  describe: (request: Request) => Promise<Description>,
): Hono {
  const { editing } = settings;
  const edit = (change: (editor: Editor, request: Request) => Promise<void>) => async (c: Context) => {
    if (!editing) throw new HTTPException(403, { message: 'this server was started without --edit.' });
    checkAccess(c.req.raw, editing);
    await change(editing.editor, c.req.raw).catch(disclose);
    return c.json(await describe(c.req.raw));
  };
  const withImages = (change: 'addClass' | 'addExamples' | 'removeExamples') =>
    edit(async (editor, request) => {
      const [name] = namesOf(request, ['class']);
      if (change === 'addClass') newName(name);
      await queue.withPlace(async (place) =>
        editor[change](name, await readUploads(request, settings, place)),
      );
    });
  const rename = edit(async (editor, request) => {
    const [name, to] = namesOf(request, ['class', 'to']);
    await editor.renameClass(name, newName(to));
  });
  const remove = edit(async (editor, request) => editor.removeClass(namesOf(request, ['class'])[0]));
  return new Hono()
    .post('/classes', withImages('addClass'))
    .delete('/classes', remove)
    .patch('/classes', rename)
    .post('/examples', withImages('addExamples'))
    .delete('/examples', withImages('removeExamples'));
}
