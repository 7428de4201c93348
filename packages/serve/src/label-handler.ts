import { Hono } from 'hono';
import { handlerOf, refusal } from './app.js';
import type { Access, Handler, HandlerSettings } from './contracts.js';
import { guarded } from './guard.js';
import type { Labelling } from './label-contracts.js';
import { newName } from './query.js';

/** The page of `label`. All but the page's own files needs the token, and each change answers with the new state. */
export function createLabelHandler(
  pile: Labelling,
  settings: Access & Pick<HandlerSettings, 'onFault'>,
): Handler {
  const thenState = (keys: string[], change?: (...values: string[]) => Promise<void>) =>
    guarded(settings, keys, async (c, ...values) => {
      await change?.(...values);
      return c.json(pile.state());
    });
  const answer = thenState(['file', 'class'], (file, name) => pile.answer(file, newName(name)));
  const skip = thenState(['file'], (file) => pile.answer(file, null));
  const undo = thenState([], () => pile.undo());
  const rename = thenState(['class', 'to'], (name, to) => pile.renameClass(name, newName(to)));
  const members = guarded(settings, ['class'], async (c, name) => c.json(pile.members(name)));
  const photo = guarded(settings, ['file'], async (c, file) => {
    const jpeg = await pile.preview(file);
    if (!jpeg) throw refusal(404, 'the pile has no such photo.');
    return c.body(jpeg, 200, { 'content-type': 'image/jpeg' });
  });
  const routes = new Hono()
    .get('/state', thenState([]))
    .get('/members', members)
    .get('/photo', photo)
    .post('/answer', answer)
    .post('/skip', skip)
    .post('/undo', undo)
    .patch('/classes', rename);
  return handlerOf(routes, settings, 'label.html', 'Open the link that the server printed.');
}
