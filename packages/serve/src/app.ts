// What every server of ours has in common: how it answers a failure, and a path that it does not have.
import { ConflictError, InputError, messageOf } from '@fewfold/core';
import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import type { HandlerSettings } from './contracts.js';

type Settings = Pick<HandlerSettings, 'onFault' | 'reword' | 'prefix'>;

/** What a refusal must say beside its reason. */
const HEADERS: Record<number, Record<string, string> | undefined> = {
  401: { 'www-authenticate': 'Bearer' },
  503: { 'retry-after': '1' },
};

/** `hint` ends the answer to an unknown path. */
export function createApp(settings: Settings, hint: string): Hono {
  const app = new Hono({ strict: false }).basePath(settings.prefix?.replace(/\/$/, '') || '/');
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
  return app;
}

export function explain(
  error: unknown,
  { onFault, reword = String }: Settings,
): { status: ContentfulStatusCode; message: string } {
  if (error instanceof InputError)
    return { status: error instanceof ConflictError ? 409 : 400, message: reword(error.message) };
  if (!(error instanceof HTTPException) || error.status === 500) onFault(error);
  return error instanceof HTTPException
    ? error
    : { status: 500, message: 'the server failed. Its log has the reason.' };
}

/** Whoever holds the token runs the server, and should hear of a full disk. */
export function disclose(cause: unknown): never {
  if (cause instanceof InputError || cause instanceof HTTPException) throw cause;
  throw new HTTPException(500, { message: messageOf(cause), cause });
}
