import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { sha256, silentReporter } from '@fewfold/core';
import { request } from 'undici';
import { beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { scratch } from '../../../../test/support/scratch.js';
import { fetchHubFile } from './hub.js';

vi.mock('p-retry', async (original) => {
  const { default: retry } = await original();
  return { default: (work, options) => retry(work, { ...options, minTimeout: 1 }) };
});

vi.mock('undici', async (original) => {
  const undici = await original();
  return { ...undici, request: vi.fn(undici.request) };
});

const MODEL = 'the weights';
const good = (response) => response.writeHead(200, { etag: `"${sha256(MODEL)}"` }).end(MODEL);
const get = async (folder = scratch(), file = 'm.bin') =>
  fetchHubFile({ repo: 'o/r', file, revision: 'main' }, folder, silentReporter);
const content = async (folder?) => readFileSync(await get(folder), 'utf8');

/** Gives these answers in turn, and the last one from then on. */
async function serve(...answers) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.headers);
    answers[Math.min(requests.length, answers.length) - 1](response);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { server, requests, url: `http://127.0.0.1:${server.address().port}` };
}

async function hub(...answers) {
  const served = await serve(...answers);
  vi.stubEnv('HF_ENDPOINT', served.url);
  return served;
}

beforeEach(() => {
  for (const name of Object.keys(process.env))
    if (/^HF_|_proxy$|^SSL_CERT|_CA_/i.test(name)) vi.stubEnv(name, '');
  vi.stubEnv('HF_HOME', scratch());
  return () => vi.unstubAllEnvs();
});

it('tries again after a rate limit, a server fault, a broken connection and a wrong checksum', async () => {
  const { requests } = await hub(
    (response) => response.writeHead(429, { 'retry-after': '0' }).end(),
    (response) => response.writeHead(503).end(),
    (response) => response.writeHead(200, { 'content-length': 99 }).write('half', () => response.destroy()),
    (response) => response.writeHead(200, { etag: `"${sha256(MODEL)}"` }).end('the wrights'),
    good,
  );
  expect([await content(), requests.length]).toEqual([MODEL, 5]);
});

it('does not try again what is not there', async () => {
  const { requests } = await hub((response) => response.writeHead(404).end());
  await expect(get()).rejects.toThrow('the hub answers 404');
  expect(requests).toHaveLength(1);
});

it("checks a small file by git's hash, and keeps nothing of a bad download", async () => {
  const etag = `W/"${createHash('sha1').update(`blob 11\0${MODEL}`).digest('hex')}"`;
  const folder = scratch();
  await hub((response) => response.writeHead(200, { etag }).end('a login page'));
  await expect(get(folder)).rejects.toThrow('checksum');
  expect(readdirSync(join(folder, 'o/r/main'))).toEqual([]);
  await hub((response) => response.writeHead(200, { etag }).end(MODEL));
  expect(await content(folder)).toBe(MODEL);
});

it('takes the checksum from the redirect, and sends the saved token to the hub alone', async () => {
  writeFileSync(join(process.env.HF_HOME, 'token'), 'mirror-token\n');
  const stored = (text) => (response) => response.writeHead(200, { etag: `"${sha256('other')}"` }).end(text);
  const storage = await serve(stored('damaged'), stored(MODEL));
  const { requests } = await hub((response) =>
    response.writeHead(302, { location: storage.url, 'x-linked-etag': `"${sha256(MODEL)}"` }).end(),
  );
  expect(await content()).toBe(MODEL);
  expect([requests[0].authorization, storage.requests[0].authorization]).toEqual([
    'Bearer mirror-token',
    undefined,
  ]);
});

it('fetches again only a file that has changed on disk', async () => {
  const [{ requests }, folder] = [await hub(good), scratch()];
  writeFileSync(await get(folder), MODEL);
  const local = await get(folder);
  expect(requests).toHaveLength(1);
  writeFileSync(local, 'the');
  expect([await content(folder), requests.length]).toEqual([MODEL, 2]);
});

it('goes through the proxy of the environment, unless NO_PROXY names the hub', async () => {
  const [{ server }, proxy] = [await hub(good), await serve()];
  let tunnels = 0;
  proxy.server.on('connect', (_, socket) => {
    tunnels++;
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(connect(server.address().port, '127.0.0.1')).pipe(socket);
  });
  vi.stubEnv('HTTP_PROXY', proxy.url);
  expect([await content(), tunnels]).toEqual([MODEL, 1]);
  vi.stubEnv('NO_PROXY', '127.0.0.1');
  expect([await content(), tunnels]).toEqual([MODEL, 1]);
});

const tagged = { etag: `"${sha256(MODEL)}"` };
const broken = (response) =>
  response
    .writeHead(200, { ...tagged, 'content-length': 11 })
    .write('the ', () => setTimeout(() => response.destroy(), 300));

it.each([
  ['sends the rest', (response) => response.writeHead(206, tagged).end('weights')],
  ['sends all again', good],
  ['sends the rest of another file', (response) => response.writeHead(206, tagged).end('wrights')],
  ['refuses the range', (response) => response.writeHead(416).end()],
])('asks for the rest of a broken download, and has the file if the hub %s', async (_, second) => {
  const { requests } = await hub(broken, second, good);
  expect(await content()).toBe(MODEL);
  expect(requests.flatMap(({ range }) => range ?? [])).toEqual(['bytes=4-']);
});

it('tries again after a timeout on connecting', async () => {
  await hub(good);
  request.mockRejectedValueOnce(Object.assign(new Error(), { code: 'UND_ERR_CONNECT_TIMEOUT' }));
  expect(await content()).toBe(MODEL);
});

it.each([
  [401, 'GatedRepo', 'Accept its terms'],
  [404, 'EntryNotFound', 'pytorch_model.bin, or in several shards'],
])('says what the answer %i, %s, means', async (status, code, advice) => {
  await hub((response) => response.writeHead(status, { 'x-error-code': code }).end());
  await expect(get(scratch(), 'model.safetensors')).rejects.toThrow(advice);
});

it("offline, takes a file from Hugging Face's own cache, and asks nobody", async () => {
  const { requests } = await hub(good);
  vi.stubEnv('HF_HUB_OFFLINE', '1');
  await expect(get()).rejects.toThrow('HF_HUB_OFFLINE is set');
  const folder = join(process.env.HF_HOME, 'hub/models--o--r');
  for (const part of ['refs', 'snapshots/abc']) mkdirSync(join(folder, part), { recursive: true });
  writeFileSync(join(folder, 'refs/main'), 'abc');
  writeFileSync(join(folder, 'snapshots/abc/m.bin'), 'kept');
  expect([await content(), requests]).toEqual(['kept', []]);
});

it("trusts a company's certificate from SSL_CERT_FILE, also through a proxy that is named as host:port", async () => {
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(scratch(), name));
  const flags = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost';
  execFileSync('openssl', [...flags.split(' '), '-keyout', key, '-out', cert], { stdio: 'pipe' });
  const server = createSecureServer({ key: readFileSync(key), cert: readFileSync(cert) }, (_, response) =>
    good(response),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const [proxy, { port }] = [await serve(), server.address()];
  const tunnel = vi.fn((_, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket
      .on('error', () => {})
      .pipe(connect(port, '127.0.0.1').on('error', () => {}))
      .pipe(socket);
  });
  proxy.server.on('connect', tunnel);
  vi.stubEnv('HF_ENDPOINT', `https://localhost:${port}`);
  await expect(get()).rejects.toThrow('SSL_CERT_FILE');
  vi.stubEnv('SSL_CERT_FILE', cert);
  expect(await content()).toBe(MODEL);
  vi.stubEnv('HTTPS_PROXY', new URL(proxy.url).host);
  expect([await content(), tunnel.mock.calls.length]).toEqual([MODEL, 1]);
});

it('says that it cannot use a SOCKS proxy', async () => {
  const { url } = await hub(good);
  vi.stubEnv('ALL_PROXY', url.replace('http', 'socks5'));
  await expect(get()).rejects.toThrow(/SOCKS proxy.*HTTPS_PROXY/);
});
