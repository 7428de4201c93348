// One file from the Hugging Face hub or a mirror. The hub's JavaScript client has no retries, proxy, token file or
// checksum, and refuses a mirror's token, so this follows its Python client.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { type Reporter, sha256 } from '@fewfold/core';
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

/** A file's verified content. After a broken connection, it asks only for the rest. */
export async function download({ repo, file, revision }: HubFile, reporter: Reporter): Promise<Uint8Array> {
  if (isOffline()) return readFileSync(inPythonCache(repo, revision, file));
  const hub = process.env.HF_ENDPOINT?.replace(/\/+$/, '') || 'https://huggingface.co';
  const path = [revision, ...file.split('/')].map(encodeURIComponent).join('/');
  const url = new URL(`${hub}/${repo}/resolve/${path}`);
  let kept: Uint8Array[] = [];
  const attempt = async (): Promise<Uint8Array> => {
    const from = kept.reduce((sum, { length }) => sum + length, 0);
    const { body, size, checksum, isRest } = await follow(url, from);
    const pieces = isRest ? kept : [];
    // Only a checksum can show that two parts are of one file.
    kept = checksum ? pieces : [];
    const progress = size > 0 ? reporter.progress(`downloading ${repo}`, size) : undefined;
    try {
      for await (const piece of body) {
        pieces.push(piece);
        progress?.advance(piece.length);
      }
    } finally {
      progress?.finish();
    }
    const content = Buffer.concat(pieces.splice(0));
    if (!checksum || hasChecksum(content, checksum)) return content;
    throw new PassingFault("what arrives does not have the hub's checksum");
  };
  return pRetry(attempt, {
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
  readonly checksum?: string;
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
      const checksum = CHECKSUM.exec(tag ?? '')?.[1];
      const size = Number(headers['content-length']);
      return { body, size, checksum, isRest: statusCode === 206 };
    }
    await body.dump();
    if (statusCode === 416 && from > 0) return follow(start, 0);
    const answer = `the hub answers ${statusCode}`;
    if (statusCode === 408 || statusCode === 429 || statusCode >= 500) {
      const untilReset = statusCode === 429 && /\bt=(\d+)/.exec(`${headers.ratelimit}`)?.[1];
      const asked = headers['retry-after'] ?? untilReset;
      throw new PassingFault(answer, Math.min(Number(asked) || 0, LONGEST_WAIT_SECONDS));
    }
    if (statusCode >= 400 || !headers.location)
      throw Object.assign(new Error(answer), { code: headers['x-error-code'] ?? `${statusCode}` });
    url = new URL(headers.location.toString(), url);
  }
  throw new Error('the hub redirects without end');
}

function hasChecksum(content: Uint8Array, hex: string): boolean {
  if (hex.length === 64) return hex === sha256(content);
  const sha1 = (prefix: string) => createHash('sha1').update(prefix).update(content).digest('hex');
  // Some mirrors give a plain SHA-1.
  return hex === sha1(`blob ${content.length}\0`) || hex === sha1('');
}
