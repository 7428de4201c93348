// Sends photos to `serve`, within its limits.
import type { Answer, Description } from '../contracts.js';
import { call } from './call.js';

export type Result = Answer | { readonly error: string };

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
    return (await call<{ results: Result[] }>('POST classify', { reject }, files)).results;
  } catch (error) {
    return files.map(() => ({ error: (error as Error).message }));
  }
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
