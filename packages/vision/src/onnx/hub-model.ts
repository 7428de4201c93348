import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError, type Reporter, readJson, reworded, sha256, writeAtomically } from '@fewfold/core';
import { buildVit, vitConfigOf } from '@fewfold/onnx';
import { fetchFromHub, fetchHubFile } from './hub.js';

const REPOSITORY = /^hf:(\w[\w.-]*\/\w[\w.-]*)(?<!\.onnx)(:int8)?$/;
/** Raise its number when the graph changes. */
const BUILT = 'fewfold-2';
const MOST_CONFIG_BYTES = 2 ** 24;

export function isHubRepository(path: string): boolean {
  return REPOSITORY.test(path);
}

/** The local ONNX file for an `hf:` path. That of a whole repository is built from its weights, once: with `:int8`, in 8 bits. */
export async function hubModel(
  path: string,
  revision: string,
  folder: string,
  reporter: Reporter,
): Promise<string> {
  const [, repo, int8] = REPOSITORY.exec(path) ?? [];
  if (!repo && /^hf:.*:\w*$/.test(path))
    throw new InputError(`"${path}" has a suffix. The only one is :int8, after hf:OWNER/REPO.`);
  if (!repo) return fetchFromHub(path, revision, folder, reporter);
  if (/^\.*$/.test(revision)) throw new InputError(`"${revision}" is no revision of ${path}.`);
  const fetch = (file: string) => fetchHubFile({ repo, file, revision }, folder, reporter);
  const explain = (fault: string) =>
    `cannot build ${path}: ${fault} Export it yourself (docs/export.md), or name an ONNX file as hf:OWNER/REPO/FILE.onnx.`;
  const configFile = await fetch('config.json');
  const built = join(dirname(configFile), `${BUILT}${int8 ? '-int8' : ''}.onnx`);
  const digest = `${built}.sha256`;
  const isIntact =
    [built, digest].every(existsSync) && readFileSync(digest, 'utf8') === sha256(readFileSync(built));
  if (isIntact) return built;
  const readConfig = () => vitConfigOf(readJson(configFile, 'model configuration', MOST_CONFIG_BYTES));
  const config = reworded(readConfig, explain);
  const weights = readFileSync(await fetch('model.safetensors'));
  const graph = reworded(() => buildVit(config, weights, { int8: Boolean(int8) }), explain);
  writeAtomically(built, graph);
  writeAtomically(digest, sha256(graph));
  return built;
}
