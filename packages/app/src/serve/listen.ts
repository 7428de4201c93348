import { randomBytes } from 'node:crypto';
import { InputError } from '@fewfold/core';
import type { Access, Handler, Listener } from '@fewfold/serve';
import { number, type OptionsOf, text } from '../options/rules.js';

export const ADDRESS = {
  /** Default 8080. With 0, any free one. */
  port: number,
  /** Default `127.0.0.1`, which only this machine can reach. */
  host: text,
};

export interface Address extends OptionsOf<typeof ADDRESS> {}

export function addressOf({ port = 8080, host = '127.0.0.1' }: Address): Required<Address> {
  if (!(Number.isInteger(port) && port >= 0 && port <= 65_535))
    throw new InputError(`--port is a whole number from 0 to 65535, not ${port}.`);
  // Node would take an empty one, as from a variable that is not set, to mean every address.
  if (host.trim() === '') throw new InputError('--host is empty. Give an address, such as 127.0.0.1.');
  return { port, host };
}

/** Listens with a new token. `editUrl` has it in its fragment. */
export async function listenWithToken(
  address: Required<Address>,
  handlerFor: (access: Access) => Handler,
): Promise<Listener & { readonly token: string; readonly editUrl: string }> {
  const { listen } = await import('@fewfold/serve');
  const token = randomBytes(24).toString('base64url');
  const listener = await listen(address, (loopback) => handlerFor({ token, loopback }));
  return { ...listener, token, editUrl: `${listener.url}/#token=${token}` };
}
