import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { InputError, messageOf } from '@fewfold/core';
import { getRequestListener } from '@hono/node-server';
import type { Handler } from './contracts.js';
import { isLoopback } from './guard.js';

/** For a request to arrive whole. */
const UPLOAD_MILLISECONDS = 120_000;
/** How long a closing server waits for a client that is slow to send or to read. */
const GRACE_MILLISECONDS = 5_000;

const FOREIGN = 'that is not an address of this machine. --host 0.0.0.0 means all of them.';
const REASONS: Record<string, string | undefined> = {
  EADDRINUSE: 'it is in use. Choose another with --port, or any free one with --port 0.',
  EACCES: 'permission is denied. Choose a port from 1024 up with --port.',
  EADDRNOTAVAIL: FOREIGN,
  ENOTFOUND: FOREIGN,
  EAI_AGAIN: FOREIGN,
};

export interface Listener {
  readonly url: string;
  /** Takes no more connections, and resolves when the requests under way are answered. */
  close(): Promise<void>;
}

/** `handlerFor` is told whether the address that `host` turned out to mean is a loopback one. */
export async function listen(
  { host, port }: { readonly host: string; readonly port: number },
  handlerFor: (loopback: boolean) => Handler,
): Promise<Listener> {
  const server = createServer({ requestTimeout: UPLOAD_MILLISECONDS });
  await once(server.listen(port, host), 'listening').catch((cause) => {
    const reason = REASONS[cause.code] ?? `${messageOf(cause)}.`;
    throw new InputError(`cannot listen on port ${port} of ${host}: ${reason}`, { cause });
  });
  const bound = server.address() as AddressInfo;
  // A library must leave the process's own Request and Response alone.
  const answer = getRequestListener(handlerFor(isLoopback(bound.address)), {
    overrideGlobalObjects: false,
    hostname: 'localhost',
  });

  const open = new Set<ServerResponse>();
  const windDown = (): void => {
    if (server.listening) return;
    for (const response of open) response.shouldKeepAlive = false;
    // Node would wait for a connection that has sent nothing yet, and browsers keep such spares.
    if (open.size === 0) server.closeAllConnections();
  };
  server.on('request', (request, response) => {
    open.add(response);
    response.on('close', () => {
      open.delete(response);
      windDown();
    });
    windDown();
    void answer(request, response);
  });

  // An address that means "all" is not one to visit.
  const address = { '0.0.0.0': '127.0.0.1', '::': '::1' }[bound.address] ?? bound.address;
  return {
    url: `http://${isIPv6(address) ? `[${address}]` : address}:${bound.port}`,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      windDown();
      const dropSlow = setInterval(() => {
        for (const response of open) if (!response.req.complete || response.writableEnded) response.destroy();
      }, GRACE_MILLISECONDS);
      await closed;
      clearInterval(dropSlow);
    },
  };
}
