// Local copies of the hub's files. Once one is there the network is never asked again, so a branch stays where it was.
import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import {
  InputError,
  messageOf,
  moveIntoPlace,
  type Reporter,
  removeAbandoned,
  replaceFile,
  sha256,
  temporaryFor,
} from '@fewfold/core';
import type { HubFile } from './download.js';

export async function fetchHubFile(wanted: HubFile, folder: string, reporter: Reporter): Promise<string> {
  const { repo, file, revision } = wanted;
  const local = join(folder, repo, encodeURIComponent(revision), file);
  const receipt = join(dirname(local), `.${basename(local)}.sha256`);
  removeAbandoned(local);
  if (isIntact(local, receipt)) return local;
  if (existsSync(local)) reporter.warn(`${local} has changed since it was downloaded, and is fetched again.`);
  let temporary: string | undefined;
  try {
    const { download, hashFile } = await import('./download.js');
    temporary = temporaryFor(local);
    await download(wanted, temporary, reporter);
    writeReceipt(receipt, temporary, await hashFile(temporary, 'sha256'));
    moveIntoPlace(temporary, local);
    return local;
  } catch (cause) {
    if (temporary) rmSync(temporary, { force: true });
    const { code = '' } = cause as { code?: string };
    const reason = (messageOf(cause) || code).replace(/\.$/, '');
    const fault = `cannot download hf:${repo}/${file} at ${revision}: ${reason}.`;
    throw new InputError(`${fault} ${adviceOn(code, wanted)}`, { cause });
  }
}

/** Records a file's SHA-256, for `isIntact`. */
export function writeReceipt(receipt: string, path: string, digest: string): void {
  replaceFile(receipt, `${digest}\n${stampOf(path)}`);
}

/** Whether a file is as it was written. One that was put there by hand has no receipt, and is trusted. */
export function isIntact(path: string, receipt: string): boolean {
  if (!existsSync(path)) return false;
  if (!existsSync(receipt)) return true;
  const [digest, stamp] = readFileSync(receipt, 'utf8').split('\n');
  return stamp === stampOf(path) || digest === sha256(readFileSync(path));
}

/** While it stays the same, a warm run is spared hashing the file. */
function stampOf(path: string): string {
  const { size, mtimeMs } = statSync(path);
  return `${size} ${mtimeMs}`;
}

/** `code` is Node's or the hub's name for the fault, or else the answer's status. */
function adviceOn(code: string, { repo, file }: HubFile): string {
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
