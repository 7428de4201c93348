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

/** Resolves only to a response that is OK. Any other gives an error with the server's reason. */
export async function send(url: string, init?: RequestInit): Promise<Response> {
  const headers = token() ? { authorization: `Bearer ${token()}` } : undefined;
  const response = await fetch(url, { ...init, headers }).catch(() => {
    throw new Error('the server cannot be reached, or a file cannot be read.');
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => undefined);
  throw new Error(body?.error ?? `the server answered with status ${response.status}.`);
}

export async function call<T>(url: string, init?: RequestInit): Promise<T> {
  return (await send(url, init)).json();
}
