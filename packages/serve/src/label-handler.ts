import type { Context } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { createApp, disclose } from './app.js';
import { pageRoutes } from './assets.js';
import type { Access, Handler, HandlerSettings } from './contracts.js';
import { checkAccess } from './guard.js';
import type { Labelling } from './label-contracts.js';
import { namesOf, newName } from './query.js';

/** The page of `label`. All but the page's own files needs the token, and each change answers with the new state. */
export function createLabelHandler(
  pile: Labelling,
  settings: Access & Pick<HandlerSettings, 'onFault'>,
): Handler {
  const app = createApp(settings, 'Open the link that the server printed.');
  const guarded = (keys: string[], work: (c: Context, ...values: string[]) => Promise<Response>) => {
    return (c: Context) => {
      checkAccess(c.req.raw, settings);
      c.header('cache-control', 'no-store');
      return work(c, ...namesOf(c.req.raw, keys)).catch(disclose);
    };
  };
  const thenState = (keys: string[], change?: (...values: string[]) => Promise<void>) =>
    guarded(keys, async (c, ...values) => {
      await change?.(...values);
      return c.json(pile.state());
    });
  const answer = thenState(['file', 'class'], (file, name) => pile.answer(file, newName(name)));
  const skip = thenState(['file'], (file) => pile.answer(file, null));
  const undo = thenState([], () => pile.undo());
  const rename = thenState(['class', 'to'], (name, to) => pile.renameClass(name, newName(to)));
  const members = guarded(['class'], async (c, name) => c.json(pile.members(name)));
  const photo = guarded(['file'], async (c, file) => {
    const jpeg = await pile.preview(file);
    if (!jpeg) throw new HTTPException(404, { message: 'the pile has no such photo.' });
    return c.body(jpeg, 200, { 'content-type': 'image/jpeg' });
  });
  app.get('/state', thenState([]));
  app.get('/members', members);
  app.get('/photo', photo);
  app.post('/answer', answer);
  app.post('/skip', skip);
  app.post('/undo', undo);
  app.patch('/classes', rename);
  app.route('/', pageRoutes('label.html'));
  return async (request) => app.fetch(request);
}
