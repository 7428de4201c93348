// Every URL is relative, so a page works under any prefix.

/** It arrives in the fragment, which no server or log sees, and is moved out of the address bar. */
function token(): string | null {
  const given = new URLSearchParams(location.hash.slice(1)).get('token');
  if (given) {
    sessionStorage.setItem('token', given);
    history.replaceState(null, '', location.pathname + location.search);
  }
  return sessionStorage.getItem('token');
}

/** `route` is a method and a path. It resolves only to a response that is OK. Any other gives the server's reason. */
export async function send(route: string, query = {}, files?: readonly File[]): Promise<Response> {
  const [method, path] = route.split(' ');
  const headers = token() ? { authorization: `Bearer ${token()}` } : undefined;
  const form = files && new FormData();
  for (const file of files ?? []) form?.append('image', file, file.name || 'image');
  const url = `${path}?${new URLSearchParams(query)}`;
  const response = await fetch(url, { method, headers, body: form }).catch(() => {
    throw new Error('the server cannot be reached, or a file cannot be read.');
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => undefined);
  throw new Error(body?.error ?? `the server answered with status ${response.status}.`);
}

export async function call<T>(...request: Parameters<typeof send>): Promise<T> {
  return (await send(...request)).json();
}
