import { timingSafeEqual } from 'node:crypto';
import { sha256 } from '@fewfold/core';
import { HTTPException } from 'hono/http-exception';
import type { Access } from './contracts.js';
import { isLoopback } from './loopback.js';

/** Throws unless the request has the token, and comes from this server's own page or from no page at all. */
export function checkAccess(request: Request, access: Access): void {
  const refusal = refusalOf(request, access);
  if (refusal) throw refusal;
}

export function refusalOf({ url, headers }: Request, { token, loopback }: Access): HTTPException | undefined {
  const { host, hostname } = new URL(url);
  if (loopback && !isLoopback(hostname))
    return new HTTPException(403, { message: `send this request to localhost, not to "${hostname}".` });
  const origin = headers.get('origin');
  // The scheme is left out, because a proxy may have ended TLS.
  if (origin !== null && !(URL.canParse(origin) && new URL(origin).host === host))
    return new HTTPException(403, { message: 'a page of another site cannot send this request.' });
  const given = /^Bearer +(.+)$/i.exec(headers.get('authorization') ?? '')?.[1] ?? '';
  // Digests are of one length, as the comparison needs.
  if (timingSafeEqual(Buffer.from(sha256(given)), Buffer.from(sha256(token)))) return undefined;
  return new HTTPException(401, {
    message:
      'the token is missing or out of date. Use the link that the server printed when it last started.',
  });
}
