import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative } from 'node:path';
import { type DataSource, sha256 } from '@fewfold/core';
import { digestOf } from '@fewfold/datasets';
import type { Provenance } from '@fewfold/report';
import { bytesOfModel } from '@fewfold/vision';
import { VERSION } from '../workspace/version.js';
import { familyOf, fittingInputsOf, type PlannedRun } from './lineup.js';
import type { Experiment } from './options.js';

type Hashes = Provenance['hashes'];

export async function provenanceOf(
  experiment: Experiment,
  runs: readonly PlannedRun[],
  files: Hashes,
): Promise<Provenance> {
  const { config, data, device, options } = experiment;
  const { env } = await import('onnxruntime-common');
  const hasImages = options.features === undefined;
  return {
    command: commandOf(experiment, runs),
    dataset: nameOfData(data.source),
    config,
    hashes: new Map([...files, ...(await hashesOfImages(runs, hasImages ? 'images' : 'rows'))]),
    versions: {
      fewfold: VERSION,
      ...(hasImages && { 'ONNX Runtime': `${env.versions.common}, on ${device}` }),
      'Node.js': `${process.versions.node}, on ${process.platform} ${process.arch}`,
    },
  };
}

/** Without its folders, which are of no use to a reader. */
export function nameOfData(source: DataSource = ''): string {
  return (typeof source === 'object' ? Object.values(source) : [source])
    .map((path) => basename(path))
    .join(', ');
}

/** The flags that decide the figures, with the task and the seeds spelt out. A library call gets one too. */
function commandOf({ options, seed, fitSeed }: Experiment, runs: readonly PlannedRun[]): string {
  const [{ shape, count }] = runs.map(({ set }) => set);
  const { protocol, way = shape.way, target = {} } = options;
  const shot = [...new Set(runs.map(({ set }) => set.shape.shot))];
  const task = { ...(protocol ? { protocol } : { ...shape, way, shot }), episodes: count };
  const flags = {
    config: nearby(options.config),
    data: nearby(options.data),
    pattern: options.pattern,
    features: nearby(options.features),
    baseline: options.baseline,
    with: options.with,
    fusion: options.fusion,
    ...(options.episodesFile === undefined ? task : { 'episodes-file': nearby(options.episodesFile) }),
    seed,
    'fit-seed': fitSeed,
    'max-per-class': options.maxPerClass,
    'validation-episodes': options.validationEpisodes,
    'min-gain': options.minGain,
    device: options.device,
    'skip-damaged': options.skipDamaged,
    transductive: options.transductive,
    each: options.each,
  };
  const words = ['fewfold', 'compare'];
  for (const [name, path] of Object.entries(target)) words.push('--target', `${name}=${nearby(path)}`);
  for (const [flag, value] of Object.entries(flags)) {
    if (value === undefined || value === false) continue;
    words.push(`--${flag}`);
    if (value !== true) words.push(String(value));
  }
  return words.map(quoted).join(' ');
}

/** A path within the working directory is given from there, so that it holds on a colleague's machine. */
function nearby(path?: string): string | undefined {
  const short = path && relative('.', path);
  return short && !short.startsWith('..') && !isAbsolute(short) ? short : path;
}

function quoted(word: string): string {
  return /^[\w./:,+=@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** As `sha256sum` prints them. Take them before the long work, during which a file may be edited. */
export async function hashesOfFiles(experiment: Experiment, runs: readonly PlannedRun[]): Promise<Hashes> {
  const { path, config, models, options } = experiment;
  const hashes = new Map<string, string>();
  if (!options.features || options.config) hashes.set(basename(path), sha256(readFileSync(path)));
  const addModel = async (path: string, revision?: string): Promise<void> => {
    if (hashes.has(path)) return;
    const { graph, weights } = bytesOfModel((await models.model(path, revision)).file);
    hashes.set(path, sha256(graph));
    for (const each of weights) hashes.set(join(dirname(path), each.path), sha256(each.data));
  };
  const built = runs.flatMap(({ plan }) => plan.built);
  for (const { trace, providers } of await familyOf(built)) {
    for (const { kind, name } of trace.inputs) {
      const encoder = kind === 'encoder' && !options.features && config.encoders?.[name];
      if (encoder) await addModel(encoder.path, encoder.revision);
      if (kind === 'graph') await addModel(name);
    }
    for (const { builtIn, plugin, fingerprint } of providers)
      if (!builtIn) hashes.set(`The plug-in ${plugin.name}`, fingerprint);
  }
  return hashes;
}

/** Of the splits that something was fitted on, and of the test episodes, by the images' content. */
async function hashesOfImages(runs: readonly PlannedRun[], noun: string): Promise<Hashes> {
  const hashes = new Map<string, string>();
  const episodes = createHash('sha256');
  for (const { set, plan } of runs) {
    const { resources } = plan.scope.host;
    for (const { name } of await fittingInputsOf(plan)) {
      if (!(await resources.split(name))) continue;
      hashes.set(`The ${name} ${noun}`, await resources.splitFingerprint(name));
    }
    for (const { support, queries } of set)
      episodes.update(JSON.stringify([...support, ...queries].map((images) => images.map(digestOf))));
  }
  return hashes.set('The test episodes', episodes.digest('hex'));
}
