import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, isAbsolute, join, relative } from 'node:path';
import { type Episode, type Input, sha256 } from '@fewfold/core';
import type { Provenance } from '@fewfold/report';
import { bytesOfModel, digestOf } from '@fewfold/vision';
import { VERSION } from '../workspace/version.js';
import type { Workspace } from '../workspace/workspace.js';
import type { CompareOptions } from './compare.js';
import type { PlannedRun } from './planned-run.js';

export async function provenanceOf(
  workspace: Workspace,
  options: CompareOptions,
  runs: readonly PlannedRun[],
): Promise<Provenance> {
  const { config, data, device } = workspace;
  const sources = typeof data.source === 'object' ? Object.values(data.source) : [data.source ?? ''];
  const { dependencies } = createRequire(import.meta.url)('../../../../package.json');
  return {
    command: commandOf(workspace, options, runs),
    dataset: sources.map((path) => basename(path)).join(', '),
    config,
    hashes: await hashesOf(workspace, runs),
    versions: {
      fewfold: VERSION,
      'ONNX Runtime': `${dependencies['onnxruntime-common']}, on ${device}`,
      'Node.js': `${process.versions.node}, on ${process.platform} ${process.arch}`,
    },
  };
}

/** The flags that decide the figures, with the task and the seeds spelt out. A library call gets one too. */
export function commandOf(
  { seed, fitSeed }: Pick<Workspace, 'seed' | 'fitSeed'>,
  options: CompareOptions,
  runs: readonly Pick<PlannedRun, 'set'>[],
): string {
  const [{ shape, count }] = runs.map(({ set }) => set);
  const task = { ...shape, shot: runs.map(({ set }) => set.shape.shot), episodes: count };
  const flags = {
    config: nearby(options.config),
    data: nearby(options.data),
    baseline: options.baseline,
    with: options.with,
    fusion: options.fusion,
    ...(options.episodesFile === undefined ? task : { 'episodes-file': nearby(options.episodesFile) }),
    seed,
    'fit-seed': fitSeed,
    'max-per-class': options.maxPerClass,
    'min-gain': options.minGain,
    device: options.device,
  };
  const words = Object.entries(flags).flatMap(([flag, value]) =>
    value === undefined ? [] : [`--${flag}`, quoted(String(value))],
  );
  return ['fewfold', 'compare', ...words, ...(options.skipDamaged ? ['--skip-damaged'] : [])].join(' ');
}

/** A path within the working directory is given from there, so that it holds on a colleague's machine. */
function nearby(path?: string): string | undefined {
  const short = path && relative('.', path);
  return short && !short.startsWith('..') && !isAbsolute(short) ? short : path;
}

function quoted(word: string): string {
  return /^[\w./:,+=@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** A file's hash is what `sha256sum` prints. The others are over the images' content. */
async function hashesOf(workspace: Workspace, runs: readonly PlannedRun[]): Promise<Map<string, string>> {
  const hashes = new Map([[basename(workspace.path), sha256(readFileSync(workspace.path))]]);
  const addModel = async (path: string, revision?: string): Promise<void> => {
    if (hashes.has(path)) return;
    const { graph, weights } = bytesOfModel((await workspace.models.model(path, revision)).file);
    hashes.set(path, sha256(graph));
    for (const each of weights) hashes.set(join(dirname(path), each.path), sha256(each.data));
  };
  const splits = new Map<string, string>();
  for (const { scorers, plan } of runs) {
    const family = (await Promise.all(plan.built.map((scorer) => scorers.family(scorer)))).flat();
    const inputs: Input[] = family.flatMap(({ trace }) => trace.inputs);
    if (plan.ensembles.some(({ fusion }) => fusion.parameters.length > 0))
      inputs.push({ kind: 'split', name: 'val' });
    for (const input of inputs) {
      const encoder = input.kind === 'encoder' && workspace.config.encoders?.[input.name];
      if (encoder) await addModel(encoder.path, encoder.revision);
      if (input.kind === 'graph') await addModel(input.name);
      if (input.kind === 'split' && (await scorers.host.resources.split(input.name)))
        splits.set(`The ${input.name} images`, await scorers.host.resources.splitFingerprint(input.name));
    }
    for (const { provider } of family)
      if (!provider.builtIn) hashes.set(`The plug-in ${provider.plugin.name}`, provider.fingerprint);
  }
  return new Map([...hashes, ...splits, ['The test episodes', hashOfEpisodes(runs.map(({ set }) => set))]]);
}

function hashOfEpisodes(sets: readonly Iterable<Episode>[]): string {
  const hash = createHash('sha256');
  for (const set of sets) {
    for (const { support, queries } of set)
      hash.update(JSON.stringify([...support, ...queries].map((images) => images.map(digestOf))));
  }
  return hash.digest('hex');
}
