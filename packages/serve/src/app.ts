// What every server of ours has in common: its page, and how it answers a failure or a path that it does not have.
import { ConflictError, InputError } from '@fewfold/core';
import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { pageRoutes } from './assets.js';
import type { Handler, HandlerSettings } from './contracts.js';

type Settings = Pick<HandlerSettings, 'onFault' | 'reword' | 'prefix' | 'authorize'>;

/** What a refusal must say beside its reason. */
const HEADERS: Record<number, Record<string, string> | undefined> = {
  401: { 'www-authenticate': 'Bearer' },
  503: { 'retry-after': '1' },
};

/** Serves `routes` beside the page `home`. `hint` ends the answer to an unknown path. */
export function handlerOf(routes: Hono, settings: Settings, home: string, hint: string): Handler {
  const { prefix, authorize } = settings;
  const app = new Hono({ strict: false }).basePath(prefix?.replace(/\/$/, '') || '/');
  if (authorize) {
    app.use(async (c, next) => {
      const verdict = await authorize(c.req.raw);
      if (verdict === true) return next();
      if (verdict instanceof Response) return verdict;
      throw refusal(403, 'this request is not allowed.');
    });
  }
  app.route('/', routes).route('/', pageRoutes(home));
  app.notFound((c) => {
    const allow = app.routes
      .filter(({ path, method }) => path === c.req.path && method !== 'ALL')
      .map(({ method }) => method)
      .join(', ');
    return allow
      ? c.json({ error: `this path takes ${allow}, not ${c.req.method}.` }, 405, { allow })
      : c.json({ error: `there is no such path. ${hint}` }, 404);
  });
  app.onError((error, c) => {
    const { status, message } = explain(error, settings);
    return c.json({ error: message }, status, HEADERS[status]);
  });
  return async (request) => app.fetch(request);
}

/** An error whose message goes to the client as it is. */
export function refusal(status: HTTPException['status'], message: string, cause?: unknown): HTTPException {
  return new HTTPException(status, { message, cause });
}

export function explain(error: unknown, { onFault, reword = String }: Settings): HTTPException {
  if (error instanceof InputError)
    return refusal(error instanceof ConflictError ? 409 : 400, reword(error.message));
  if (!(error instanceof HTTPException) || error.status === 500) onFault(error);
  return error instanceof HTTPException ? error : refusal(500, 'the server failed. Its log has the reason.');
}
