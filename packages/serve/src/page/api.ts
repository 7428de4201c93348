// The routes of `serve`, as its page sees them.
import type { Answer, Description, Editor } from '../contracts.js';
import { call } from './call.js';

export type Result = Answer | { readonly error: string };

const EDITS = {
  addClass: ['POST', 'classes'],
  addExamples: ['POST', 'examples'],
  removeExamples: ['DELETE', 'examples'],
  renameClass: ['PATCH', 'classes'],
  removeClass: ['DELETE', 'classes'],
};

export interface Edit {
  readonly change: keyof Editor;
  readonly name: string;
  readonly files?: readonly File[];
  readonly to?: string;
}

export function describe(): Promise<Description> {
  return call('classes');
}

/** It does not throw: a failed request is each file's error. */
export async function classify(
  files: readonly File[],
  reject: boolean,
  { limits }: Description,
): Promise<Result[]> {
  try {
    // A browser may report a refusal in mid-upload as a broken connection, so the size is checked here too.
    if (files.reduce((sum, { size }) => sum + size, 0) > limits.bodyBytes)
      throw new Error(`the server takes up to ${limits.bodyBytes / 1e6} MB at once.`);
    const request = { method: 'POST', body: formOf(files) };
    return (await call<{ results: Result[] }>(`classify?reject=${reject}`, request)).results;
  } catch (error) {
    return files.map(() => ({ error: (error as Error).message }));
  }
}

export function edit({ change, name, files, to }: Edit): Promise<Description> {
  const [method, path] = EDITS[change];
  const query = new URLSearchParams({ class: name, ...(to && { to }) });
  return call(`${path}?${query}`, { method, body: files && formOf(files) });
}

/** Cuts files into runs that each fit one request, with room for the form's own text. */
export function inRequests(files: readonly File[], { limits }: Description): File[][] {
  const runs: File[][] = [];
  let room = 0;
  for (const file of files) {
    const size = file.size + 1000;
    if (size > room || runs[runs.length - 1].length === limits.images) {
      runs.push([]);
      room = limits.bodyBytes;
    }
    runs[runs.length - 1].push(file);
    room -= size;
  }
  return runs;
}

function formOf(files: readonly File[]): FormData {
  const form = new FormData();
  for (const file of files) form.append('image', file, file.name || 'image');
  return form;
}
