import { timingSafeEqual } from 'node:crypto';
import { InputError, messageOf, sha256 } from '@fewfold/core';
import type { Context, Handler } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { refusal } from './app.js';
import type { Access } from './contracts.js';
import { namesOf } from './query.js';

/** A route for whoever has the token. `work` is given the values of the parameters `keys`. */
export function guarded(
  access: Access,
  keys: readonly string[],
  work: (c: Context, ...values: string[]) => Promise<Response>,
): Handler {
  return (c) => {
    const refused = refusalOf(c.req.raw, access);
    if (refused) throw refused;
    c.header('cache-control', 'no-store');
    return work(c, ...namesOf(c.req.raw, keys)).catch((error) => {
      if (error instanceof InputError || error instanceof HTTPException) throw error;
      // Whoever holds the token runs the server, and should hear of a full disk.
      throw refusal(500, messageOf(error), error);
    });
  };
}

/** Nothing where the request has the token, and comes from this server's own page or from no page at all. */
export function refusalOf({ url, headers }: Request, { token, loopback }: Access): Error | undefined {
  const { host, hostname } = new URL(url);
  if (loopback && !isLoopback(hostname))
    return refusal(403, `send this request to localhost, not to "${hostname}".`);
  const origin = headers.get('origin');
  // The scheme is left out, because a proxy may have ended TLS.
  if (origin !== null && !(URL.canParse(origin) && new URL(origin).host === host))
    return refusal(403, 'a page of another site cannot send this request.');
  const given = /^Bearer +(.+)$/i.exec(headers.get('authorization') ?? '')?.[1] ?? '';
  // Digests are of one length, as the comparison needs.
  if (timingSafeEqual(Buffer.from(sha256(given)), Buffer.from(sha256(token)))) return undefined;
  return refusal(
    401,
    'the token is missing or out of date. Use the link that the server printed when it last started.',
  );
}

/** Takes a socket's address, or the host name of a URL. */
export function isLoopback(host: string): boolean {
  return /^(localhost|(::ffff:)?127(\.\d+){3}|::1|\[::1\])$/.test(host);
}
