// One file from the Hugging Face hub or a mirror. The hub's JavaScript client has no retries, proxy, token file or
// checksum, and refuses a mirror's token, so this follows its Python client.
import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, existsSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout } from 'node:timers/promises';
import type { Reporter } from '@fewfold/core';
import pRetry from 'p-retry';
import { getProxyForUrl } from 'proxy-from-env';
import { Agent, ProxyAgent, request } from 'undici';

const MOST_REDIRECTS = 10;
const RETRIES = { retries: 4, minTimeout: 500, maxTimeout: 8000 };
/** The hub's rate limits run over five minutes. */
const LONGEST_WAIT_SECONDS = 300;
const PATIENCE = { headersTimeout: 60_000, bodyTimeout: 60_000 };
const BROKEN_CONNECTION = /^(ECONNRESET|EPIPE|UND_ERR_(SOCKET|\w+_LENGTH_MISMATCH|(BODY|HEADERS)_TIMEOUT))$/;

/** A fault that the next try may not meet. */
class PassingFault extends Error {
  constructor(
    message: string,
    readonly waitSeconds = 0,
  ) {
    super(message);
  }
}

/** Streams `path`, which starts with the repository, into the file `target`, and verifies it. */
export async function download(
  path: string,
  target: string,
  label: string,
  reporter: Reporter,
): Promise<void> {
  if (isOn(process.env.HF_HUB_OFFLINE)) throw new Error('HF_HUB_OFFLINE is set');
  const url = new URL(`${process.env.HF_ENDPOINT?.replace(/\/+$/, '') || 'https://huggingface.co'}/${path}`);
  const attempt = async (): Promise<void> => {
    const { body, size, tag } = await follow(url);
    const progress = size > 0 ? reporter.progress(label, size) : undefined;
    const counted = async function* (pieces: AsyncIterable<Uint8Array>) {
      for await (const piece of pieces) {
        progress?.advance(piece.length);
        yield piece;
      }
    };
    await pipeline(body, counted, createWriteStream(target)).finally(() => progress?.finish());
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

/** Redirects are followed here, because the checksum comes with the first, and the token must stay with the hub. */
async function follow(start: URL) {
  const token = findToken();
  let tag: string | undefined;
  for (let url = start, redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const isHub = url.origin === start.origin;
    const proxy = getProxyForUrl(url.href);
    const { statusCode, headers, body } = await request(url, {
      ...PATIENCE,
      dispatcher: proxy ? new ProxyAgent(proxy) : new Agent(),
      reset: true,
      headers: { 'user-agent': 'fewfold', ...(isHub && token && { authorization: `Bearer ${token}` }) },
    });
    tag ??= headers['x-linked-etag']?.toString();
    if (statusCode === 200) {
      // A storage server's own tag may look like a SHA-256, and be another hash.
      if (isHub) tag ??= headers.etag?.toString();
      return { body, size: Number(headers['content-length']), tag };
    }
    await body.dump();
    const answer = `the hub answers ${statusCode}`;
    if (statusCode === 408 || statusCode === 429 || statusCode >= 500) {
      const asked =
        headers['retry-after'] ?? (statusCode === 429 && /\bt=(\d+)/.exec(`${headers.ratelimit}`)?.[1]);
      throw new PassingFault(answer, Math.min(Number(asked) || 0, LONGEST_WAIT_SECONDS));
    }
    if (statusCode >= 400 || !headers.location) throw new Error(answer);
    url = new URL(headers.location.toString(), url);
  }
  throw new Error('the hub redirects without end');
}

/** The hub tags a large file with its SHA-256, and a small one with git's hash. Any other tag says nothing. */
async function hasTag(path: string, tag = ''): Promise<boolean> {
  const hex = /^(?:W\/)?"?([0-9a-f]{64}|[0-9a-f]{40})"?$/.exec(tag)?.[1];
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

/** The variable, or else what `hf auth login` saved. */
function findToken(): string | undefined {
  const { HF_TOKEN, HF_TOKEN_PATH, HF_HOME, XDG_CACHE_HOME, HF_HUB_DISABLE_IMPLICIT_TOKEN } = process.env;
  if (HF_TOKEN?.trim()) return HF_TOKEN.trim();
  const home = HF_HOME || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'huggingface');
  const path = (HF_TOKEN_PATH || join(home, 'token')).replace(/^~(?=[\\/])/, homedir);
  if (isOn(HF_HUB_DISABLE_IMPLICIT_TOKEN) || !existsSync(path)) return undefined;
  return readFileSync(path, 'utf8').trim();
}

function isOn(value = ''): boolean {
  return /^(1|true|yes|on)$/i.test(value);
}
