import { createHash, timingSafeEqual } from 'node:crypto';
import { HTTPException } from 'hono/http-exception';
import type { Editing } from './contracts.js';
import { isLoopback } from './loopback.js';

/** Throws unless the request has the token, and comes from this server's own page or from no page at all. */
export function checkEditor({ url, headers }: Request, { token, loopback }: Editing): void {
  const { host, hostname } = new URL(url);
  if (loopback && !isLoopback(hostname))
    throw new HTTPException(403, { message: `edits must be sent to localhost, not to "${hostname}".` });
  const origin = headers.get('origin');
  // The scheme is left out, because a proxy may have ended TLS.
  if (origin !== null && !(URL.canParse(origin) && new URL(origin).host === host))
    throw new HTTPException(403, { message: 'a page of another site cannot edit.' });
  const given = /^Bearer +(.+)$/i.exec(headers.get('authorization') ?? '')?.[1] ?? '';
  // Digests are of one length, as the comparison needs.
  if (!timingSafeEqual(digestOf(given), digestOf(token))) {
    throw new HTTPException(401, {
      message: 'editing needs the token that the server printed when it last started.',
    });
  }
}

function digestOf(text: string): Uint8Array {
  return createHash('sha256').update(text).digest();
}
