// The server, as the page sees it. Every URL is relative, so the page works under any prefix.
import type { Answer, Description, Editor } from '../contracts.js';

export type Result = Answer | { readonly error: string };

const EDITS = {
  addClass: ['POST', 'classes'],
  addExamples: ['POST', 'examples'],
  removeClass: ['DELETE', 'classes'],
};

/** It arrives in the fragment, which no server or log sees, and is moved out of the address bar. */
export function token(): string | null {
  const given = new URLSearchParams(location.hash.slice(1)).get('token');
  if (given) {
    sessionStorage.setItem('token', given);
    history.replaceState(null, '', location.pathname + location.search);
  }
  return sessionStorage.getItem('token');
}

export function describe(): Promise<Description> {
  return call('classes');
}

/** It does not throw: a failed request is each file's error. */
export async function classify(files: readonly File[], reject: boolean): Promise<Result[]> {
  try {
    const request = { method: 'POST', body: formOf(files) };
    return (await call<{ results: Result[] }>(`classify?reject=${reject}`, request)).results;
  } catch (error) {
    return files.map(() => ({ error: (error as Error).message }));
  }
}

export function edit(change: keyof Editor, name: string, files?: readonly File[]): Promise<Description> {
  const [method, path] = EDITS[change];
  return call(`${path}?${new URLSearchParams({ class: name })}`, {
    method,
    headers: { authorization: `Bearer ${token()}` },
    body: files && formOf(files),
  });
}

function formOf(files: readonly File[]): FormData {
  const form = new FormData();
  for (const file of files) form.append('image', file, file.name || 'image');
  return form;
}

async function call<T>(url: string, init?: RequestInit): Promise<T> {
  const response = await fetch(url, init).catch(() => {
    throw new Error('the server cannot be reached, or a file cannot be read.');
  });
  const body = await response.json().catch(() => undefined);
  if (response.ok && body) return body;
  throw new Error(body?.error ?? `the server answered with status ${response.status}.`);
}
