import { InputError, messageOf } from '@fewfold/core';
import { type Context, Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { Description, Editing, Editor, HandlerSettings } from './contracts.js';
import { checkEditor } from './guard.js';
import { classOf } from './query.js';
import type { Queue } from './queue.js';
import { readUploads } from './uploads.js';

const FIT_NAME = /^\P{Cc}{1,200}$/u;

/** Each answers with the classes as they then are. */
export function editRoutes(
  { editing, limits }: HandlerSettings,
  queue: Queue,
  describe: () => Promise<Description>,
): Hono {
  const edit = (change: keyof Editor) => async (c: Context) => {
    const request = c.req.raw;
    const { editor } = permitted(request, editing);
    const name = classOf(request);
    if (change === 'addClass' && !FIT_NAME.test(name))
      throw new InputError('a new name has at most 200 characters, and no control character.');
    await queue.withPlace(async (place) => {
      const images = change === 'removeClass' ? [] : (await readUploads(request, limits, place)).images;
      await editor[change](name, images).catch(disclose);
    });
    return c.json(await describe());
  };
  return new Hono()
    .post('/classes', edit('addClass'))
    .delete('/classes', edit('removeClass'))
    .post('/examples', edit('addExamples'));
}

function permitted(request: Request, editing?: Editing): Editing {
  if (!editing) throw new HTTPException(403, { message: 'this server was started without --edit.' });
  checkEditor(request, editing);
  return editing;
}

/** Whoever holds the token runs the server, and should hear of a full disk. */
function disclose(cause: unknown): never {
  throw cause instanceof InputError ? cause : new HTTPException(500, { message: messageOf(cause), cause });
}
