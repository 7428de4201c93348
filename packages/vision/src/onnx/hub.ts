import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import {
  InputError,
  messageOf,
  moveIntoPlace,
  type Reporter,
  removeAbandoned,
  replaceFile,
  temporaryFor,
} from '@fewfold/core';
import type { HubFile } from './download.js';
import { weightFilesOf } from './model-file.js';

export function isHubPath(path: string): boolean {
  return path.startsWith('hf:');
}

/**
 * The local copy of `hf:OWNER/REPO/FILE.onnx`, downloaded into `folder` with its external weights on first use.
 * From then on the network is never asked again, so a branch stays where it was when it was fetched.
 */
export async function fetchFromHub(
  path: string,
  revision: string,
  folder: string,
  reporter: Reporter,
): Promise<string> {
  const [owner, name, ...parts] = path.slice('hf:'.length).split('/');
  if (parts.length === 0 || [owner, name, ...parts, revision].some((part) => /^\.*$|\\/.test(part))) {
    throw new InputError(`"${path}" is not of the form hf:OWNER/REPO/FILE.onnx.`);
  }
  const [repo, graph] = [`${owner}/${name}`, parts.join('/')];
  const local = await fetchHubFile({ repo, file: graph, revision }, folder, reporter);
  for (const weights of weightFilesOf(path, readFileSync(local))) {
    await fetchHubFile({ repo, file: posix.join(posix.dirname(graph), weights), revision }, folder, reporter);
  }
  return local;
}

/** The local copy of one file of a repository, which is `OWNER/NAME`. */
export async function fetchHubFile(
  { repo, file, revision }: HubFile,
  folder: string,
  reporter: Reporter,
): Promise<string> {
  const local = join(folder, repo, encodeURIComponent(revision), file);
  removeAbandoned(local);
  if (await isIntact(local)) return local;
  if (existsSync(local)) reporter.warn(`${local} has changed since it was downloaded, and is fetched again.`);
  let temporary: string | undefined;
  try {
    const { download, hashFile } = await import('./download.js');
    temporary = temporaryFor(local);
    await download({ repo, file, revision }, temporary, reporter);
    replaceFile(receiptOf(local), `${await hashFile(temporary, 'sha256')}\n${stampOf(temporary)}`);
    moveIntoPlace(temporary, local);
    return local;
  } catch (cause) {
    if (temporary) rmSync(temporary, { force: true });
    const { code = '' } = cause as { code?: string };
    const reason = (messageOf(cause) || code).replace(/\.$/, '');
    const advice = adviceOn(code, repo, file);
    throw new InputError(`cannot download hf:${repo}/${file} at ${revision}: ${reason}. ${advice}`, {
      cause,
    });
  }
}

/** `code` is Node's or the hub's name for the fault, or else the answer's status. */
function adviceOn(code: string, repo: string, file: string): string {
  if (code === 'GatedRepo')
    return `The model is gated. Accept its terms on the hub's page of ${repo}, and set HF_TOKEN to a token of that account.`;
  if (code === 'SOCKS') return 'Set HTTPS_PROXY to an HTTP proxy, or list the hub in NO_PROXY.';
  if (/CERT|UNABLE_TO_VERIFY/.test(code))
    return 'If your network has certificates of its own, name their PEM file in SSL_CERT_FILE.';
  if (/^(EntryNotFound|404)$/.test(code) && file === 'model.safetensors') {
    return (
      'Weights that come only as pytorch_model.bin, or in several shards, are not read. Export the model yourself ' +
      '(docs/export.md).'
    );
  }
  return (
    'Check the name and the network, set HF_TOKEN for a private model, or put a local file in its "path" in the ' +
    'configuration (fewfold init --encoder FILE --force does that).'
  );
}

/** Whether a file is as it was downloaded. One that was put there by hand has no receipt, and is trusted. */
async function isIntact(local: string): Promise<boolean> {
  if (!existsSync(local)) return false;
  if (!existsSync(receiptOf(local))) return true;
  const [digest, stamp] = readFileSync(receiptOf(local), 'utf8').split('\n');
  if (stamp === stampOf(local)) return true;
  const { hashFile } = await import('./download.js');
  return digest === (await hashFile(local, 'sha256'));
}

function receiptOf(local: string): string {
  return join(dirname(local), `.${basename(local)}.sha256`);
}

/** While it stays the same, a warm run is spared hashing the file. */
function stampOf(path: string): string {
  const { size, mtimeMs } = statSync(path);
  return `${size} ${mtimeMs}`;
}
