import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { InputError, type Reporter, readJson, reworded, sha256, writeAtomically } from '@fewfold/core';
import { buildVit, vitConfigOf } from '@fewfold/onnx';
import { fetchHubFile, isIntact, writeReceipt } from './hub.js';
import { externalSizes } from './model-file.js';

type Fetch = (file: string) => Promise<string>;

const REPOSITORY = /^hf:\w[\w.-]*\/\w[\w.-]*(?<!\.onnx)(:int8)?$/;
/** Raise its number when the graph changes. */
const BUILT = 'fewfold-2';
const MOST_CONFIG_BYTES = 2 ** 24;

export function isHubPath(path: string): boolean {
  return path.startsWith('hf:');
}

export function isHubRepository(path: string): boolean {
  return REPOSITORY.test(path);
}

/** The local ONNX file for an `hf:` path, which is downloaded into `folder` with its external weights on first use. */
export async function hubModel(
  path: string,
  revision: string,
  folder: string,
  reporter: Reporter,
): Promise<string> {
  const isRepository = isHubRepository(path);
  if (!isRepository && /^hf:.*:\w*$/.test(path))
    throw new InputError(`"${path}" has a suffix. The only one is :int8, after hf:OWNER/REPO.`);
  if (/^\.*$|\\/.test(revision)) throw new InputError(`"${revision}" is no revision of ${path}.`);
  const [owner, name, ...parts] = path.replace(/^hf:|:int8$/g, '').split('/');
  const repo = `${owner}/${name}`;
  const fetch: Fetch = (file) => fetchHubFile({ repo, file, revision }, folder, reporter);
  if (isRepository) return built(path, fetch);
  if (parts.length === 0 || [owner, name, ...parts].some((part) => /^\.*$|\\/.test(part)))
    throw new InputError(`"${path}" is not of the form hf:OWNER/REPO/FILE.onnx.`);
  const graph = parts.join('/');
  const local = await fetch(graph);
  for (const weights of externalSizes(path, readFileSync(local)).keys())
    await fetch(posix.join(posix.dirname(graph), weights));
  return local;
}

/** The graph of a whole repository is built from its weights, once: with `:int8`, in 8 bits. */
async function built(path: string, fetch: Fetch): Promise<string> {
  const int8 = path.endsWith(':int8');
  const configFile = await fetch('config.json');
  const local = join(dirname(configFile), `${BUILT}${int8 ? '-int8' : ''}.onnx`);
  const receipt = `${local}.sha256`;
  if (existsSync(receipt) && isIntact(local, receipt)) return local;
  const explain = (fault: string) =>
    `cannot build ${path}: ${fault} Export it yourself (docs/export.md), or name an ONNX file as hf:OWNER/REPO/FILE.onnx.`;
  const readConfig = () => vitConfigOf(readJson(configFile, 'model configuration', MOST_CONFIG_BYTES));
  const config = reworded(readConfig, explain);
  const weights = readFileSync(await fetch('model.safetensors'));
  const graph = reworded(() => buildVit(config, weights, { int8 }), explain);
  writeAtomically(local, graph);
  writeReceipt(receipt, local, sha256(graph));
  return local;
}
