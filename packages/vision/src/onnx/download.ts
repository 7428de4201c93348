// One file from the Hugging Face hub or a mirror. The hub's JavaScript client has no retries, proxy, token file or
// checksum, and refuses a mirror's token, so this follows its Python client.
import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, existsSync, statSync } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { setTimeout } from 'node:timers/promises';
import type { Reporter } from '@fewfold/core';
import pRetry from 'p-retry';
import { request } from 'undici';
import { dispatcherFor, findToken, inPythonCache, isOffline } from './hub-environment.js';

const MOST_REDIRECTS = 10;
const RETRIES = { retries: 4, minTimeout: 500, maxTimeout: 8000 };
/** The hub's rate limits run over five minutes. */
const LONGEST_WAIT_SECONDS = 300;
const PATIENCE = { headersTimeout: 60_000, bodyTimeout: 60_000 };
const BROKEN_CONNECTION = /^(ECONNRESET|EPIPE|ETIMEDOUT|UND_ERR_(SOCKET|\w+_LENGTH_MISMATCH|\w+_TIMEOUT))$/;

/** The hub tags a large file with its SHA-256, and a small one with git's hash. Any other tag says nothing. */
const CHECKSUM = /^(?:W\/)?"?([0-9a-f]{64}|[0-9a-f]{40})"?$/;

/** A fault that the next try may not meet. */
class PassingFault extends Error {
  constructor(
    message: string,
    readonly waitSeconds = 0,
  ) {
    super(message);
  }
}

export interface HubFile {
  /** `OWNER/NAME` */
  readonly repo: string;
  readonly file: string;
  readonly revision: string;
}

/** Streams a file into `target`, and verifies it. After a broken connection, it asks only for the rest. */
export async function download(
  { repo, file, revision }: HubFile,
  target: string,
  reporter: Reporter,
): Promise<void> {
  if (isOffline()) return copyFile(inPythonCache(repo, revision, file), target);
  const hub = process.env.HF_ENDPOINT?.replace(/\/+$/, '') || 'https://huggingface.co';
  const url = new URL(
    `${hub}/${repo}/resolve/${[revision, ...file.split('/')].map(encodeURIComponent).join('/')}`,
  );
  let canResume = false;
  const attempt = async (): Promise<void> => {
    const { body, size, tag, isRest } = await follow(
      url,
      canResume && existsSync(target) ? statSync(target).size : 0,
    );
    // Only a checksum can show that two parts are of one file.
    canResume = CHECKSUM.test(tag ?? '');
    const progress = size > 0 ? reporter.progress(`downloading ${repo}`, size) : undefined;
    const counted = async function* (pieces: AsyncIterable<Uint8Array>) {
      for await (const piece of pieces) {
        progress?.advance(piece.length);
        yield piece;
      }
    };
    const sink = createWriteStream(target, { flags: isRest ? 'a' : 'w' });
    await pipeline(body, counted, sink).finally(() => progress?.finish());
    canResume = false;
    if (!(await hasTag(target, tag))) throw new PassingFault("what arrives does not have the hub's checksum");
  };
  await pRetry(attempt, {
    ...RETRIES,
    async shouldRetry({ error }) {
      if (!(error instanceof PassingFault))
        return BROKEN_CONNECTION.test((error as { code?: string }).code ?? '');
      if (error.waitSeconds > 5)
        reporter.warn(`${error.message}, and asks for a wait of ${error.waitSeconds} s.`);
      await setTimeout(1000 * error.waitSeconds);
      return true;
    },
  });
}

interface Answer {
  readonly body: AsyncIterable<Uint8Array>;
  readonly size: number;
  readonly tag?: string;
  /** Whether the body starts at the byte that was asked for, and not at 0. */
  readonly isRest: boolean;
}

/** Redirects are followed here, because the checksum comes with the first, and the token must stay with the hub. */
async function follow(start: URL, from: number): Promise<Answer> {
  const token = findToken();
  let tag: string | undefined;
  for (let url = start, redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const isHub = url.origin === start.origin;
    const { statusCode, headers, body } = await request(url, {
      ...PATIENCE,
      dispatcher: dispatcherFor(url),
      reset: true,
      headers: {
        'user-agent': 'fewfold',
        ...(from > 0 && { range: `bytes=${from}-` }),
        ...(isHub && token && { authorization: `Bearer ${token}` }),
      },
    });
    tag ??= headers['x-linked-etag']?.toString();
    if (statusCode === 200 || statusCode === 206) {
      // A storage server's own tag may look like a SHA-256, and be another hash.
      if (isHub) tag ??= headers.etag?.toString();
      return { body, size: Number(headers['content-length']), tag, isRest: statusCode === 206 };
    }
    await body.dump();
    if (statusCode === 416 && from > 0) return follow(start, 0);
    const answer = `the hub answers ${statusCode}`;
    if (statusCode === 408 || statusCode === 429 || statusCode >= 500) {
      const asked =
        headers['retry-after'] ?? (statusCode === 429 && /\bt=(\d+)/.exec(`${headers.ratelimit}`)?.[1]);
      throw new PassingFault(answer, Math.min(Number(asked) || 0, LONGEST_WAIT_SECONDS));
    }
    if (statusCode >= 400 || !headers.location)
      throw Object.assign(new Error(answer), { code: headers['x-error-code'] ?? `${statusCode}` });
    url = new URL(headers.location.toString(), url);
  }
  throw new Error('the hub redirects without end');
}

async function hasTag(path: string, tag = ''): Promise<boolean> {
  const hex = CHECKSUM.exec(tag)?.[1];
  if (!hex) return true;
  if (hex.length === 64) return hex === (await hashFile(path, 'sha256'));
  // Some mirrors give a plain SHA-1.
  return (
    hex === (await hashFile(path, 'sha1', `blob ${statSync(path).size}\0`)) ||
    hex === (await hashFile(path, 'sha1'))
  );
}

export async function hashFile(path: string, algorithm: string, prefix = ''): Promise<string> {
  const hash = createHash(algorithm).update(prefix);
  for await (const piece of createReadStream(path)) hash.update(piece);
  return hash.digest('hex');
}
