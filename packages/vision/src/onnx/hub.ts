import { existsSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { InputError, messageOf, type Reporter, writeAtomically } from '@fewfold/core';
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
  { repo, file, revision }: { readonly repo: string; readonly file: string; readonly revision: string },
  folder: string,
  reporter: Reporter,
): Promise<string> {
  const local = join(folder, repo, encodeURIComponent(revision), file);
  if (existsSync(local)) return local;
  const bytes = await download(repo, file, revision, reporter).catch((cause) => {
    const reason = messageOf(cause?.cause ?? cause).replace(/\.$/, '');
    throw new InputError(
      `cannot download hf:${repo}/${file} at ${revision}: ${reason}. Check the name and the network, ` +
        'set HF_TOKEN for a private model, or put a local file in its "path" in the configuration (fewfold init --encoder FILE --force does that).',
      { cause },
    );
  });
  writeAtomically(local, bytes);
  return local;
}

async function download(
  repo: string,
  path: string,
  revision: string,
  reporter: Reporter,
): Promise<Uint8Array> {
  const { HF_ENDPOINT, HF_TOKEN, HF_HUB_OFFLINE = '' } = process.env;
  if (/^(1|true|yes|on)$/i.test(HF_HUB_OFFLINE)) throw new Error('HF_HUB_OFFLINE is set');
  const hub = await import('@huggingface/hub');
  const hubUrl = HF_ENDPOINT?.replace(/\/$/, '') || hub.HUB_URL;
  const url = `${hubUrl}/${repo}/resolve/${[revision, ...path.split('/')].map(encodeURIComponent).join('/')}`;

  // The library's own look-up is a ranged request, which mirrors answer without a tag. HEAD works everywhere.
  const headers = { 'accept-encoding': 'identity', ...(HF_TOKEN && { authorization: `Bearer ${HF_TOKEN}` }) };
  const head = await fetch(url, { method: 'HEAD', headers });
  if (!head.ok) throw new Error(`the hub answers ${head.status}`);
  const size = Number(head.headers.get('content-length'));
  const etag = head.headers.get('etag') ?? '';
  const blob = await hub.downloadFile({
    repo,
    path,
    revision,
    hubUrl,
    accessToken: HF_TOKEN || undefined,
    downloadInfo: { url, size, etag },
  });

  const pieces: Uint8Array[] = [];
  const progress = reporter.progress(`downloading ${repo}`, size);
  try {
    for await (const piece of (blob as Blob).stream() as unknown as AsyncIterable<Uint8Array>) {
      pieces.push(piece);
      progress.advance(piece.length);
    }
  } finally {
    progress.finish();
  }
  const bytes = Buffer.concat(pieces);
  if (bytes.length !== size) throw new Error(`${bytes.length} of its ${size} bytes arrived`);
  return bytes;
}
