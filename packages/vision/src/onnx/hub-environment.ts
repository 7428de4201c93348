// What the environment says about downloads, read as Hugging Face's Python client reads it.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { getProxyForUrl } from 'proxy-from-env';
import { Agent, type Dispatcher, ProxyAgent } from 'undici';

export function isOffline(): boolean {
  return isOn(process.env.HF_HUB_OFFLINE);
}

/** Where Python's client keeps a file that it has downloaded. */
export function inPythonCache(repo: string, revision: string, file: string): string {
  const folder = join(placeOf('HF_HUB_CACHE', 'hub'), `models--${repo.replace('/', '--')}`);
  const branch = join(folder, 'refs', revision);
  const commit = existsSync(branch) ? readFileSync(branch, 'utf8').trim() : revision;
  const path = join(folder, 'snapshots', commit, file);
  if (existsSync(path)) return path;
  throw new Error("HF_HUB_OFFLINE is set, and Hugging Face's own cache does not have the file");
}

/** The variable, or else what `hf auth login` saved. */
export function findToken(): string | undefined {
  const { HF_TOKEN, HF_HUB_DISABLE_IMPLICIT_TOKEN } = process.env;
  if (HF_TOKEN?.trim()) return HF_TOKEN.trim();
  const path = placeOf('HF_TOKEN_PATH', 'token');
  if (isOn(HF_HUB_DISABLE_IMPLICIT_TOKEN) || !existsSync(path)) return undefined;
  return readFileSync(path, 'utf8').trim();
}

export function dispatcherFor(url: URL): Dispatcher {
  const tls = { ca: certificates() };
  const found = getProxyForUrl(url.href);
  if (!found) return new Agent({ connect: tls });
  if (/^socks/i.test(found))
    throw Object.assign(new Error('the proxy is a SOCKS proxy, which fewfold cannot use'), { code: 'SOCKS' });
  // A bare host:port comes back with the scheme of the hub, but means a plain HTTP proxy.
  const isBare = !Object.values(process.env).includes(found);
  const uri = isBare ? found.replace(/^https:/, 'http:') : found;
  return new ProxyAgent({ uri, requestTls: tls, proxyTls: tls });
}

/** A list of our own replaces Node's, so it has to include Node's. */
function certificates(): string[] | undefined {
  const { SSL_CERT_FILE, REQUESTS_CA_BUNDLE, NODE_EXTRA_CA_CERTS } = process.env;
  if (!SSL_CERT_FILE && !REQUESTS_CA_BUNDLE) return undefined;
  const files = [SSL_CERT_FILE, REQUESTS_CA_BUNDLE, NODE_EXTRA_CA_CERTS];
  return [
    ...rootCertificates,
    ...files.flatMap((file) => (file && existsSync(file) ? readFileSync(file, 'utf8') : [])),
  ];
}

function placeOf(variable: string, name: string): string {
  const { HF_HOME, XDG_CACHE_HOME } = process.env;
  const home = HF_HOME || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'huggingface');
  return (process.env[variable] || join(home, name)).replace(/^~(?=[\\/])/, homedir);
}

function isOn(value = ''): boolean {
  return /^(1|true|yes|on)$/i.test(value);
}
